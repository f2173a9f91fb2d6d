package rig

import (
	"time"

	"pimux/cmd/internal/scripted"
)

// Format has the default provider speak a wire format, whatever PIMUX_FORMAT says. Like the other helpers for
// providers, it is for the Pis that start from now on.
func (p *Project) Format(format scripted.Format) {
	p.t.Helper()
	p.Provider(scripted.Provider, format)
}

// Provider gives Pi one more provider, with the same model ids and scripts.
func (p *Project) Provider(name string, format scripted.Format) {
	p.t.Helper()
	p.must(p.Model.WriteProvider(p.PiDir, name, format))
}

// Subscription makes Pi take one of its providers for an OAuth subscription, whose login is good for that long.
func (p *Project) Subscription(provider string, goodFor time.Duration) {
	p.t.Helper()
	p.must(p.Model.WriteLogin(p.PiDir, provider, time.Now().Add(goodFor)))
}

// Sloppy makes the model slip under every script, as scripted.Model.Sloppy describes. A failed test logs the slips.
func (p *Project) Sloppy(seed int) {
	p.t.Helper()
	p.must(p.Model.Sloppy(p.PiDir, seed))
	p.t.Cleanup(func() {
		if p.t.Failed() {
			for _, slip := range p.Model.Slips() {
				p.t.Logf("slip of %s at step %d: %s %s %s", slip.Who, slip.Step, slip.Kind, p.JSON(slip.Calls), slip.Refusal)
			}
		}
	})
}
