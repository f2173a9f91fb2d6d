package ui

import (
	"cmp"
	"slices"

	"pimux/panes/input"
	"pimux/sessions"
	"pimux/teams/graph"
	"pimux/ui/cells"
	"pimux/ui/flow"
	"pimux/ui/mount"
)

// The board lists the tasks of the selected team by their state, beside all about one of them.
type board struct {
	session *sessions.View
	// selected is a task's id.
	selected, filter string
	// from is the entry that was left for the board, if one was, and fromFleet says that it was only selected.
	from      string
	fromFleet bool
	// rows are the tasks that the filter leaves, each group under a heading.
	rows []boardRow

	list   cells.Rect
	top    int
	detail flow.Window
}

type boardRow struct {
	heading string
	count   int
	task    *sessions.TaskView
}

// openBoard shows a team's tasks, starting at one of them if task is not empty.
func (a *app) openBoard(team *entry, task string) {
	a.closeLayers()
	b := &board{session: team.session, selected: task}
	if e := a.roster.current(); e.session != team.session {
		a.choose(team)
		a.mode, b.from, b.fromFleet = modeWatch, e.id, a.mode == modeFleet
	}
	b.arrange()
	a.push(b)
}

func (a *app) showBoard() {
	id := ""
	if t := a.selectedTask(); t != nil {
		id = t.ID
	}
	a.openBoard(a.team(), id)
}

// selectedTask returns the board's selection, else the selected member's task, else nil.
func (a *app) selectedTask() *sessions.TaskView {
	if b, open := layerOf[*board](a); open {
		return b.task()
	}
	if e := a.roster.current(); e.member != nil && e.task.ID != "" {
		return e.task
	}
	return nil
}

func (*board) mode() string { return "board" }

func (b *board) task() *sessions.TaskView { return b.session.Task(b.selected) }

func (b *board) follow(a *app) {
	if team := a.roster.find(teamID(b.session.ID)); team != nil {
		b.session = team.session
		b.arrange()
	} else {
		a.closeLayers()
	}
}

func groupOf(status graph.Status) string {
	switch {
	case status.Stopped():
		return "stopped"
	case status.Finished():
		return "done"
	}
	return cells.Word(string(status))
}

func (b *board) arrange() {
	groups := map[string][]boardRow{}
	for i := range b.session.Tasks {
		t := &b.session.Tasks[i]
		if group := groupOf(t.Status); b.filter == "" || hasWords(b.filter, t.ID, t.Member, t.Role, string(t.Status), group, t.Summary, flaw(t)) {
			groups[group] = append(groups[group], boardRow{task: t})
		}
	}
	b.rows = nil
	for _, name := range []string{"needs you", "stopped", "working", "waiting", "done"} {
		if len(groups[name]) > 0 {
			b.rows = append(append(b.rows, boardRow{}, boardRow{heading: name, count: len(groups[name])}), groups[name]...)
		}
	}
	if b.rows = b.rows[min(1, len(b.rows)):]; b.index() < 0 {
		b.selected = ""
		b.move(0)
	}
}

func (b *board) index() int {
	return slices.IndexFunc(b.rows, func(r boardRow) bool { return r.task != nil && r.task.ID == b.selected })
}

func (b *board) move(by int) {
	tasks := slices.DeleteFunc(slices.Clone(b.rows), func(r boardRow) bool { return r.task == nil })
	if at := slices.IndexFunc(tasks, func(r boardRow) bool { return r.task.ID == b.selected }); len(tasks) > 0 {
		b.selected, b.detail = tasks[max(0, min(at+by, len(tasks)-1))].task.ID, flow.Window{}
	}
}

func (b *board) setFilter(text string) {
	b.filter = text
	b.arrange()
}

func (b *board) handle(a *app, ev input.Event) {
	if m, ok := ev.(input.Mouse); ok {
		b.mouse(m)
		return
	}
	action := a.host.Action(b.mode(), ev)
	if why := b.whyNot(a, action); why != "" {
		a.warn("%s", why)
		return
	}
	switch action {
	case "up", "down", "page_up", "page_down", "top", "bottom":
		b.move(mount.Distance(action, b.list.H))
	case "read_on":
		b.detail.Scroll(max(1, b.detail.Box().H/2))
	case "read_back":
		b.detail.Scroll(-max(1, b.detail.Box().H/2))
	case "filter":
		a.ask(&prompt{label: "filter", changed: b.setFilter, cancel: func() { b.setFilter("") }}, b.filter)
	case "watch", "steer":
		if a.open(b.memberOf(a, b.task())); action == "steer" {
			a.steer()
		}
	case "add":
		b.add(a)
	case "edit":
		b.edit(a)
	case "split":
		b.split(a)
	case "block":
		b.block(a)
	case "reset":
		b.reset(a)
	case "retry":
		a.retryTask(b.session, b.task())
	case "back":
		if b.filter != "" {
			b.setFilter("")
		} else {
			b.leave(a)
		}
	default:
		a.do(action)
	}
}

func (b *board) leave(a *app) {
	a.drop(b)
	switch from := a.roster.find(b.from); {
	case from == nil:
	case b.fromFleet:
		a.mode = modeFleet
		a.choose(from)
	default:
		a.open(from)
	}
}

func (b *board) memberOf(a *app, t *sessions.TaskView) *entry {
	return a.roster.find(memberID(b.session.ID, t.Member))
}

// whyNot says why an action cannot act on the selected task, or is empty.
func (b *board) whyNot(a *app, action string) string {
	t := b.task()
	switch {
	case action == "decide", action == "raise":
		return a.whyNot(action)
	case !slices.Contains([]string{"watch", "steer", "edit", "split", "block", "reset", "retry"}, action):
		return ""
	case t == nil:
		return "No task is selected"
	}
	unstarted := t.Status == graph.Waiting || t.Progress.Pause == graph.PauseHold
	state := cells.Word(string(t.Status))
	switch action {
	case "edit":
		return unless(unstarted || t.Status.Stopped(), "%s is %s; block or reset it first", t.ID, state)
	case "split":
		return unless(unstarted && !t.Plans && t.Check == "", "Only a waiting task that neither plans nor checks can be split")
	case "block":
		return cmp.Or(unless(t.Status.Open(), "%s has ended", t.ID), unless(!slices.Contains(t.Holds, graph.HoldBlock), "%s is blocked already", t.ID))
	case "reset":
		return unless(!unstarted || t.Starts > 0, "%s has not started", t.ID)
	case "retry":
		return unless(canRetry(t), "%s has nothing to try again", t.ID)
	}
	return unless(b.memberOf(a, t) != nil, "%s has no member yet", t.ID)
}

func (b *board) mouse(m input.Mouse) {
	row := b.top + m.Y - b.list.Y
	switch rows := mount.WheelRows(m); {
	case rows != 0 && b.detail.Box().Contains(m.X, m.Y):
		b.detail.Scroll(rows)
	case rows != 0:
		b.move(rows / 3)
	case m.Action == input.MousePress && b.list.Contains(m.X, m.Y) && row < len(b.rows) && b.rows[row].task != nil:
		b.selected, b.detail = b.rows[row].task.ID, flow.Window{}
	}
}
