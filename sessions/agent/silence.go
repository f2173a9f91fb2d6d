package agent

import (
	"fmt"
	"strings"
	"time"

	"pimux/sessions"
)

// reportWait is how long a bridge gets to answer a poke.
const reportWait = time.Second

// teamTools starts the names of pimux's own tools.
const teamTools = "team"

// watchSilence flags an agent that is at work and gives no sign of life.
func (a *Agent) watchSilence(s *step) {
	// In a tool of pimux a lead only waits for its team, whose members are watched themselves.
	waits := a.Dialog != "" || strings.HasPrefix(a.Activity, teamTools)
	due := a.LastActive.Add(s.SilentAfter)
	switch {
	case !a.Phase.Up() || !a.Running || waits || s.SilentAfter == 0 || !s.reached(due):
		a.Silent = false
	case a.Silent:
	case !s.reached(due.Add(reportWait)):
		if a.lastReport.Before(due) { // the bridge does not report every sign of life
			a.poke(s)
		}
	default:
		a.Silent = true
		text := fmt.Sprintf("silent for %s", s.SilentAfter)
		if a.Activity != "" {
			text += ", in: " + a.Activity
		}
		s.emit(Note{Kind: sessions.EventWarning, Text: text})
	}
}
