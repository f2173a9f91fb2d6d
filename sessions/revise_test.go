package sessions

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pimux/teams"
	"pimux/teams/graph"
)

// Revise makes the only request of a reply.
func (w *world) Revise(from, to, feedback string, limits Limits, now time.Time) (string, error) {
	return w.State.Revise(from, to, feedback, &Revisions{}, limits, now)
}

func TestAllRevisionsOfAReplyCountAsOneRound(t *testing.T) {
	for _, order := range [][]string{{"a", "b"}, {"b", "a"}, {"a", "a", "b"}, {"b", "b", "a"}} {
		for _, b := range []teams.Assignment{assign("b"), assign("b", "a")} {
			w := newWorld(t, usual, assign("a"), b, assign("c", "a", "b"))
			w.report("a", "Done.", Findings{})
			w.report("b", "Done.", Findings{})
			w.hear("c", true)
			var reply Revisions
			for i, to := range order {
				_, err := w.State.Revise("c", to, fmt.Sprintf("Defect %d.", i), &reply, w.limits, w.now)
				must(t, err)
				w.commit()
			}
			told := map[string]string{"a": w.report("a", "Mended.", Findings{})}
			told["b"] = w.report("b", "Mended.", Findings{})
			for i, to := range order {
				if !strings.Contains(told[to], fmt.Sprintf("Defect %d.", i)) {
					t.Errorf("%v, b after %v: %s did not hear of defect %d:\n%s", order, b.DependsOn, to, i, told[to])
				}
			}
			if c := w.Graph.Get("c"); c.Revisions != 1 || c.Status != graph.Running {
				t.Errorf("%v: c is %s after %d rounds", order, c.Status, c.Revisions)
			}
		}
	}
}
