package agent

import (
	"maps"
	"strings"
	"time"

	"pimux/sessions"
	"pimux/sessions/provider"
)

const (
	// shortestWait keeps a provider that always says "now" from being asked without a pause.
	shortestWait = 250 * time.Millisecond
	// lapse is how long after its end a limit that nobody has tested is forgotten.
	lapse = 15 * time.Minute
)

// Providers hold the project's agents back from the providers that are at a limit. When a limit's
// time has come, one agent goes ahead as the probe. Its answer lets the others follow.
type Providers struct {
	limits map[string]sessions.ProviderLimit
	probes map[string]*Agent
	// Version rises whenever those who wait need to look again.
	Version int
	unsaved []sessions.ProviderLimit
}

// OpenProviders takes up the limits that have been saved.
func OpenProviders(saved map[string]sessions.ProviderLimit) *Providers {
	p := &Providers{limits: map[string]sessions.ProviderLimit{}, probes: map[string]*Agent{}}
	maps.Copy(p.limits, saved)
	return p
}

// Limit returns a provider's limit, if it has one.
func (p *Providers) Limit(name string) (sessions.ProviderLimit, bool) {
	limit, ok := p.limits[name]
	return limit, ok
}

// TryNow ends the wait for a provider, because a person has reason to think that its limit is gone.
func (p *Providers) TryNow(name string, now time.Time) {
	if limit, ok := p.limits[name]; ok && now.Before(limit.Until) {
		limit.Until, limit.Refusals = now, 0
		p.set(limit)
	}
}

// Changes returns what has changed since the last call.
func (p *Providers) Changes() []sessions.ProviderLimit {
	changes := p.unsaved
	p.unsaved = nil
	return changes
}

func (p *Providers) set(limit sessions.ProviderLimit) {
	p.limits[limit.Provider] = limit
	if limit.Until.IsZero() {
		delete(p.limits, limit.Provider)
	}
	delete(p.probes, limit.Provider)
	p.unsaved = append(p.unsaved, limit)
	p.Version++
}

// refused notes that a provider has refused a request because of a limit.
func (p *Providers) refused(w *World, name string, trouble provider.Trouble) {
	limit, known := p.limits[name]
	if known && !w.Now.Before(limit.Until) {
		limit.Refusals++
	}
	least := shortestWait
	if trouble.Until.IsZero() {
		least = sessions.FirstBackoff
	}
	least = min(least<<min(limit.Refusals, 16), sessions.LongestBackoff, w.Limits.WaitForLimits)
	for _, at := range []time.Time{trouble.Until, w.Now.Round(0).Add(least)} {
		if at.After(limit.Until) {
			limit.Until, limit.Words = at, sessions.Clip(sessions.OneLine(trouble.Words), 300)
		}
	}
	limit.Provider = name
	p.set(limit)
}

// answered lifts the limit that an agent is the probe of. Another's answer may be to a request from before the limit.
func (p *Providers) answered(a *Agent) {
	if name := providerOf(a.Model); p.probes[name] == a {
		p.set(sessions.ProviderLimit{Provider: name})
	}
}

// holds reports whether an agent must wait for a provider.
func (p *Providers) holds(w *World, a *Agent, name string) bool {
	limit, limited := p.limits[name]
	probe := p.probes[name]
	switch {
	case !limited:
		return false
	case probe != nil:
		return probe != a
	case w.Now.After(limit.Until.Add(lapse)), limit.Until.After(w.Now.Add(w.Limits.WaitForLimits)): // the user has lowered that
		p.set(sessions.ProviderLimit{Provider: name})
		return false
	}
	return w.Now.Before(limit.Until)
}

// admit reports whether an agent may ask a provider, and makes it the probe if one is due.
func (p *Providers) admit(w *World, a *Agent, name string) bool {
	if p.holds(w, a, name) {
		return false
	}
	if _, limited := p.limits[name]; limited {
		p.probes[name] = a
	}
	return true
}

// release makes way for another probe if this one is no longer about to ask its provider.
func (p *Providers) release(w *World, a *Agent) {
	for name, probe := range p.probes {
		if probe == a && a.policy.asks(w) != name {
			delete(p.probes, name)
			p.Version++
		}
	}
}

// providerOf returns the provider that a model's name begins with, or "".
func providerOf(model string) string {
	if name, _, ok := strings.Cut(model, "/"); ok {
		return name
	}
	return ""
}
