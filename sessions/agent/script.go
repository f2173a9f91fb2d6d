package agent

import (
	"fmt"
	"time"

	"pimux/sessions"
)

// A Script is the member whose pane runs the session's script under Node. It has no bridge, and
// reads its messages by calls of its own.
type Script struct {
	worker
	// began is the time that its task had used when this process started.
	began time.Duration
}

func (sc *Script) handle(s *step, event Event) {
	switch e := event.(type) {
	case Launched:
		if sc.Phase == Starting {
			sc.Phase, sc.Activity = Loading, ""
		}
	case Exited:
		asked := sc.exited(e)
		if !asked && sc.OnTask() {
			why := e.Error
			if why == "" {
				why = fmt.Sprintf("the script's Node ended (%s): %s", e.How, e.Words)
			}
			sc.Session.EndScript("", why, s.Now)
		}
		sc.run = Run{}
	case JobDone:
		sc.endJob()
	}
}

func (sc *Script) look(s *step) {
	t := sc.Session.Graph.Active(sc.Name)
	if sc.Phase.Up() && sc.OnTask() {
		// The task's time stands still while the session is paused.
		limit := time.Duration(sc.Session.Rules.Script.Seconds * float64(time.Second))
		left := limit - (t.Elapsed(s.Now) - sc.began)
		if left <= 0 {
			sc.Session.EndScript("", fmt.Sprintf("the script passed its time limit of %s; a resume goes on from its finished calls", limit), s.Now)
		} else if t.Ticking() {
			s.reached(s.Now.Add(left))
		}
	}
	switch {
	case sc.Phase.Alive():
		if !sc.OnTask() {
			sc.stop(s)
		}
	case sc.job != nil || sc.Session.Cleanups > 0:
	case sc.orphans:
		sc.startJob(s, Job{Kind: Sweep}, "cleaning up")
	case t != nil:
		sc.launch(s)
		sc.run, sc.began, sc.orphans = sc.ActiveRun(), t.Elapsed(s.Now), true
	}
}

func (*Script) reported(*step, Reported, bool) {}

func (*Script) due(*step, opening) []sessions.Message { return nil }
