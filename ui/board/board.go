// Package board lists the tasks of a team by their state, beside all about one of them, and changes them.
package board

import (
	"cmp"
	"slices"

	"github.com/rivo/tview"

	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/teams/graph"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/dialog"
	"pimux/ui/fleet"
	"pimux/ui/vlist"
)

// An Opener opens boards, and keeps the forms that were left unfinished in them.
type Opener struct {
	env    *base.Env
	roster *fleet.Roster
	nav    fleet.Navigator
	// forms are by the team's ID and their title.
	forms map[[2]string]*dialog.Form
}

// NewOpener returns an Opener for a roster's teams.
func NewOpener(env *base.Env, roster *fleet.Roster, nav fleet.Navigator) *Opener {
	return &Opener{env, roster, nav, map[[2]string]*dialog.Form{}}
}

// Actions has the one that opens the selected team's board.
func (o *Opener) Actions() base.Actions {
	return base.Actions{"board": {
		Run:    func() { o.Open(o.roster.Team(), cmp.Or(o.roster.Task(), &view.Task{}).ID) },
		WhyNot: o.roster.WhyNoTeam,
	}}
}

type board struct {
	*tview.Flex
	*Opener
	team *fleet.Entry
	// selected is a task's id.
	selected, filter string
	// from is the ID of the entry that was left for the board, if one was, and fromFleet says that it was only selected.
	from      string
	fromFleet bool
	// rows are the tasks that the filter leaves, each group under a heading. idWidth is that of their longest id.
	rows    []row
	idWidth int

	list   *base.Frame
	menu   *vlist.Menu
	detail *vlist.Framed
}

// A row is a task, a heading or a gap.
type row struct {
	task    *view.Task
	heading string
	count   int
}

// Open shows a team's tasks, starting at one of them if task is not empty.
func (o *Opener) Open(team *fleet.Entry, task string) {
	o.env.Stack.CloseAll()
	b := &board{Flex: base.NewFlex(tview.FlexRow), Opener: o, team: team, selected: task}
	if e := o.roster.Current(); e.Session != team.Session {
		b.from = e.ID
		b.fromFleet = o.env.Mode == base.ModeFleet
		o.nav.Select(team)
		o.env.SetMode(base.ModeWatch)
	}
	b.menu = vlist.NewMenu(o.env, b.line)
	b.menu.Context = 1 // for a group's heading
	b.list = base.NewFrame(0)
	b.list.AddItem(b.menu, 0, 1, false)
	b.list.SetMouseCapture(o.env.OnMouse(b.list, b.mouse))
	b.detail = vlist.NewFramed(o.env)
	b.SetBorderPadding(0, 1, 0, 0) // the last row has the goal
	b.SetInputCapture(o.env.OnAction(b, b.do))
	b.arrange()
	o.roster.TaskInView = b.task
	o.env.Stack.Open(b)
}

func (*board) Mode() string               { return "board" }
func (*board) Place() base.Place          { return base.Screen }
func (b *board) Close()                   { b.roster.TaskInView = nil }
func (b *board) Hints(action string) bool { return b.whyNot(action) == "" }

func (b *board) Follow() {
	if team := b.roster.Find(b.team.ID); team != nil {
		b.team = team
		b.arrange()
	} else {
		b.env.Stack.CloseAll()
	}
}

func (b *board) task() *view.Task { return b.team.Session.Task(b.selected) }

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
	groups := map[string][]row{}
	b.idWidth = 0
	for i := range b.team.Session.Tasks {
		t := &b.team.Session.Tasks[i]
		group := groupOf(t.Status)
		if b.filter == "" || cells.HasWords(b.filter, t.ID, t.Member, t.Role, string(t.Status), group, t.Summary, fleet.Flaw(t)) {
			groups[group] = append(groups[group], row{task: t})
			b.idWidth = max(b.idWidth, len(t.ID))
		}
	}
	b.rows = nil
	for _, name := range []string{"needs you", "stopped", "working", "waiting", "done"} {
		if tasks := groups[name]; len(tasks) > 0 {
			b.rows = append(b.rows, row{}, row{heading: name, count: len(tasks)})
			b.rows = append(b.rows, tasks...)
		}
	}
	b.rows = b.rows[min(1, len(b.rows)):]
	b.menu.Count = len(b.rows)
	b.menu.Index = slices.IndexFunc(b.rows, func(r row) bool { return r.task != nil && r.task.ID == b.selected })
	if b.menu.Index < 0 {
		b.selected = ""
		b.move(1)
	}
}

// move selects the task that is so many further down, or the last one in that direction.
func (b *board) move(by int) {
	step := cmp.Compare(by, 0)
	for i := b.menu.Index + step; by != 0 && i >= 0 && i < len(b.rows); i += step {
		if b.rows[i].task != nil {
			b.selectRow(i)
			by -= step
		}
	}
}

func (b *board) selectRow(i int) {
	b.menu.Index = i
	b.selected = b.rows[i].task.ID
	b.detail.List.Rewind()
}

func (b *board) page(motion string) (isMotion bool) {
	b.move(vlist.Distance(motion, base.Area(b.menu).H))
	return vlist.IsMotion(motion)
}

func (b *board) setFilter(text string) {
	b.filter = text
	b.arrange()
}

func (b *board) do(action string) bool {
	if why := b.whyNot(action); why != "" {
		b.env.Notice.Warn("%s", why)
		return true
	}
	halfPage := max(1, b.detail.List.Page()/2)
	switch action {
	case "read_on":
		b.detail.List.Scroll(halfPage)
	case "read_back":
		b.detail.List.Scroll(-halfPage)
	case "filter":
		dialog.OpenPrompt(b.env, dialog.PromptOptions{
			Label: "filter", Text: b.filter, Filter: b.setFilter,
			Other: func(string) bool { return b.page(b.env.Action("picker")) },
		})
	case "watch":
		b.nav.Open(b.member())
	case "steer":
		b.nav.Open(b.member())
		b.env.Do(action)
	case "add":
		b.add()
	case "edit":
		b.edit()
	case "split":
		b.split()
	case "block":
		b.block()
	case "reset":
		b.reset()
	case "retry":
		b.team.Source.Request(api.Retry, api.RetryArgs{Session: b.team.Session.ID, Task: b.selected})
	case "back":
		b.back()
	default:
		b.page(action)
		b.env.Do(action)
	}
	return true
}

func (b *board) back() {
	if b.filter != "" {
		b.setFilter("")
		return
	}
	b.env.Stack.Close(b)
	switch from := b.roster.Find(b.from); {
	case from == nil:
	case b.fromFleet:
		b.env.SetMode(base.ModeFleet)
		b.nav.Select(from)
	default:
		b.nav.Open(from)
	}
}

// member is the entry of the selected task's member, or nil.
func (b *board) member() *fleet.Entry {
	return b.roster.Find(b.team.Source.MemberID(b.team.Session.ID, b.task().Member))
}

// whyNot says why an action cannot act on the selected task, or is empty.
func (b *board) whyNot(action string) string {
	if action == "decide" || action == "raise" {
		return b.env.WhyNot(action)
	}
	if !slices.Contains([]string{"watch", "steer", "edit", "split", "block", "reset", "retry"}, action) {
		return ""
	}
	t := b.task()
	if t == nil {
		return "No task is selected"
	}
	unstarted := fleet.Unstarted(t)
	switch action {
	case "edit":
		return base.Unless(unstarted || t.Status.Stopped(), "%s is %s; block or reset it first", t.ID, cells.Word(string(t.Status)))
	case "split":
		return base.Unless(unstarted && !t.Plans && t.Check == "", "Only a waiting task that neither plans nor checks can be split")
	case "block":
		return cmp.Or(base.Unless(t.Status.Open(), "%s has ended", t.ID), base.Unless(!slices.Contains(t.Holds, graph.HoldBlock), "%s is blocked already", t.ID))
	case "reset":
		return base.Unless(!unstarted || t.Starts > 0, "%s has not started", t.ID)
	case "retry":
		return base.Unless(fleet.CanRetry(t), "%s has nothing to try again", t.ID)
	}
	return base.Unless(b.member() != nil, "%s has no member yet", t.ID)
}

func (b *board) mouse(m input.Mouse) bool {
	if i, ok := b.menu.Clicked(m); ok && b.rows[i].task != nil {
		b.selectRow(i)
	}
	b.move(base.WheelRows(m) / 3)
	return true
}
