package rig

import (
	"context"
	"fmt"
	"strings"

	"pimux/panes"
	"pimux/panes/vt"
	"pimux/sessions/api"
	"pimux/sessions/client"
	"pimux/sessions/view"
)

// Fleet returns what the running server knows now, as the UI gets it.
func (p *Project) Fleet() api.Fleet {
	p.t.Helper()
	remote, err := client.Dial(p.Project())
	p.must(err)
	defer remote.Close()
	fleet, err := api.Watch.Call(context.Background(), remote, api.WatchArgs{})
	p.must(err)
	return fleet
}

// Presence returns the state of the Pi in a pane, which is "lead" or "<session>/<member>".
func (p *Project) Presence(pane string) view.Presence {
	p.t.Helper()
	fleet := p.Fleet()
	for _, other := range fleet.Panes {
		if other.Pane == pane {
			return other.Presence
		}
	}
	for _, session := range fleet.Sessions {
		for _, member := range session.Members {
			if member.Pane == pane {
				return member.Presence
			}
		}
	}
	return view.Presence{}
}

// WaitIdle waits until the Pi in a pane is up and has nothing to do, and returns its process id.
func (p *Project) WaitIdle(pane string) (pid int) {
	p.t.Helper()
	p.WaitFor("an idle Pi in "+pane, func() bool {
		now := p.Presence(pane)
		pid = now.PID
		return pid != 0 && !now.Busy && now.Activity == ""
	})
	return pid
}

// Pane reads and types into one pane through the socket, whatever the UI shows.
type Pane struct {
	p      *Project
	id     string
	viewer *panes.Viewer
}

// Pane connects to a pane of the running server. The server counts that as an attached client.
func (p *Project) Pane(id string) *Pane {
	p.t.Helper()
	remote, err := client.Dial(p.Project())
	p.must(err)
	defer remote.Close()
	conn, err := remote.Screen()
	p.must(err)
	pane := &Pane{p, id, panes.NewViewer(conn, func() {})}
	p.t.Cleanup(func() {
		if p.t.Failed() {
			p.t.Logf("last screen of the pane %s:\n%s", id, strings.TrimSpace(pane.Screen()))
		}
		pane.viewer.Close()
	})
	return pane
}

// Lead attaches a terminal with these arguments for Pi, and returns the lead's pane as soon as it has one.
func (p *Project) Lead(piArgs ...string) *Pane {
	p.t.Helper()
	p.Attach(append([]string{"--"}, piArgs...)...)
	p.WaitFor("the lead to start", func() bool { return p.ServerPID() != 0 && p.Presence(api.LeadPane).PID != 0 })
	return p.Pane(api.LeadPane)
}

// Screen returns the pane's text, or "" if there is no such pane.
func (pane *Pane) Screen() string {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	screen, err := pane.viewer.Snapshot(ctx, pane.id)
	if err != nil || screen == nil {
		return ""
	}
	return vt.Text(screen.Rows)
}

// WaitText waits until the pane shows all the texts at once, wherever Pi has broken its lines.
func (pane *Pane) WaitText(texts ...string) {
	pane.p.t.Helper()
	pane.p.WaitFor(fmt.Sprintf("%q in the pane %s", texts, pane.id), func() bool {
		return containsAll(strings.Join(strings.Fields(pane.Screen()), " "), texts)
	})
}

// Type sends exactly these bytes.
func (pane *Pane) Type(text string) { pane.viewer.Write(pane.id, []byte(text)) }

// Submit pastes a prompt and presses Enter. Pasted text opens no completion menu.
func (pane *Pane) Submit(text string) { pane.Type("\x1b[200~" + text + "\x1b[201~\r") }

// Escape presses Esc, in the encoding that Pi has asked for.
func (pane *Pane) Escape() { pane.Type("\x1b[27u") }
