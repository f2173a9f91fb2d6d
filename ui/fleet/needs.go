package fleet

import (
	"cmp"
	"fmt"

	"pimux/sessions"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/cells"
)

// An Alert is a reason to need the person that holds up nothing, so a look at it is enough.
type Alert struct {
	// key tells one alert from the next while its text changes.
	key  string
	Text string
}

// NeedsYou reports whether the entry waits for the person, or has an alert that they have not looked at.
func (e *Entry) NeedsYou() bool { return e.WaitsForYou() || e.Alert.key != "" && !e.alertSeen }

// WaitsForYou reports whether something stands still until the person acts.
func (e *Entry) WaitsForYou() bool { return e.Status == graph.NeedsInput || e.Held != nil }

// Asks reports whether the entry is a member with an open question.
func (e *Entry) Asks() bool { return e.Member != nil && e.Task.Progress.Pause == graph.PauseQuestion }

// Need says what the entry needs the person for, or is empty.
func (e *Entry) Need() string {
	switch {
	case e.Held != nil:
		return e.Held.ID + " " + e.Held.Reason
	case !e.WaitsForYou():
		return e.Alert.Text
	case e.Member != nil:
		return e.Task.Reason
	case e.Guest != nil:
		return "waits in its own terminal: " + e.Guest.Dialog
	case e.OwnPane != nil:
		return e.OwnPane.Dialog
	case e.Schedule != nil:
		return e.Schedule.Reason
	}
	return ""
}

// News says what has come to need the person, or has ended, since the entry was as given. was is nil for a new one.
func (e *Entry) News(was *Entry) string {
	switch {
	case was == nil && !e.WaitsForYou(), was != nil && was.situation() == e.situation():
	case e.NeedsYou():
		return e.Name + " needs you: " + sessions.Clip(cmp.Or(e.Need(), "it waits for input"), 300)
	case e.IsTeam() && was.Status == graph.Running && e.Status != graph.Running && e.Status != graph.Cancelled:
		return e.Name + ": " + cells.Word(string(e.Status))
	}
	return ""
}

// situation changes when there may be news about an entry.
func (e *Entry) situation() string {
	reason := e.Alert.key
	if e.WaitsForYou() {
		task := cmp.Or(e.Held, e.Task, &view.Task{})
		reason = fmt.Sprint(task.ID, " ", task.Progress.Pause, task.Holds)
	}
	return string(e.Status) + " " + reason
}

// heldWithoutMember returns a task that needs input and is no member's current one, or nil. A plan is one
// decision, however many tasks it holds.
func heldWithoutMember(s *view.Session, current map[string]*view.Task) (held *view.Task) {
	var ofPlan *view.Task
	planShown := false
	for i := len(s.Tasks) - 1; i >= 0; i-- {
		t := &s.Tasks[i]
		if t.Status != graph.NeedsInput {
			continue
		}
		shown := current[t.ID] != nil
		if DecisionOn(t) == string(graph.HoldPlan) {
			ofPlan = t
			planShown = planShown || shown
		} else if !shown {
			held = t
		}
	}
	if held == nil && !planShown {
		return ofPlan
	}
	return held
}

func alertOf(e *Entry) Alert {
	switch {
	case e.Silent:
		since := "silent since " + e.LastActive.Local().Format("15:04")
		return Alert{since, since}
	case e.IsTeam() && RunsLow(e.Session):
		// Once the budget is used up, the paused members say so.
		if e.Session.Spent < 1 {
			return Alert{fmt.Sprint(e.Session.Budget), BudgetUsed(e.Session)}
		}
	case e.Member != nil && e.Task.Status == graph.Running && e.Task.Warned:
		return Alert{fmt.Sprint(e.Task.ID, " ", e.Task.Raised), "its task's budget runs low"}
	case e.flawed != nil && e.Unseen:
		return Alert{fmt.Sprint(e.flawed.ID, " ", e.flawed.Starts), Flaw(e.flawed)}
	}
	return Alert{}
}
