package board

import (
	"slices"
	"strings"

	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/ui/dialog"
	"pimux/ui/editor"
	"pimux/ui/fleet"
)

func (b *board) taskArgs() api.TaskArgs {
	return api.TaskArgs{Session: b.team.Session.ID, Task: b.selected}
}

// openForm opens a form, or takes up the same one if a switch of panes took it away unfinished.
func (b *board) openForm(f *dialog.Form) {
	key := [2]string{b.team.ID, f.Title}
	if kept := b.forms[key]; kept == nil || !kept.Touched {
		b.forms[key] = f
	}
	b.env.Stack.Open(b.forms[key])
}

// completing makes a field one line whose words complete to names.
func completing(field *editor.Editor, names []string) *editor.Editor {
	field.OneLine = true
	field.Complete = func(word string) (found []string) {
		if word == "" || slices.Contains(names, word) {
			return nil
		}
		for _, name := range names {
			if strings.HasPrefix(name, word) {
				found = append(found, name+" ")
			}
		}
		return found
	}
	return field
}

func (b *board) addAfterField(f *dialog.Form, deps []string) *editor.Editor {
	var ids []string
	for i := range b.team.Session.Tasks {
		ids = append(ids, b.team.Session.Tasks[i].ID)
	}
	return completing(f.Add("after", strings.Join(deps, " "), "the ids of the tasks that it waits for"), ids)
}

func words(field *editor.Editor) []string {
	return strings.Fields(strings.ReplaceAll(field.Text(), ",", " "))
}

func (b *board) add() {
	f := dialog.NewForm(b.env, "Add a task")
	text := f.Add("task", "", "what is to be done")
	role := completing(f.Add("role", "", "who does it; the team's first writer if empty"), fleet.MemberNames(b.team.Session))
	after := b.addAfterField(f, nil)
	risks := completing(f.Add("risks", "", "labels such as migration, which hold it for your approval"), nil)
	f.Submit = func(done func(error)) {
		args := api.TaskAddArgs{
			Session: b.team.Session.ID, Text: text.Text(), Role: strings.TrimSpace(role.Text()), DependsOn: words(after), Risks: words(risks),
		}
		b.team.Source.Call(api.TaskAdd, args, func(_ view.Session, err error) {
			done(err)
			if err == nil {
				b.env.Notice.Inform("Added the task")
			}
		})
	}
	b.openForm(f)
}

// text returns the selected task's text, or says that it has not come yet.
func (b *board) text() (text string, known bool) {
	full, known := b.team.Source.WithTexts(b.team.Session, b.task())
	if !known {
		b.env.Notice.Warn("The text of %s has not arrived yet", b.selected)
	}
	return full.Text, known
}

func (b *board) edit() {
	before, known := b.text()
	if !known {
		return
	}
	task, deps := b.taskArgs(), b.task().DependsOn
	f := dialog.NewForm(b.env, "Edit "+b.selected)
	text := f.Add("task", before, "unchanged if empty")
	after := b.addAfterField(f, deps)
	f.Submit = func(done func(error)) {
		args := api.TaskEditArgs{TaskArgs: task}
		if text.Text() != before {
			args.Text = text.Text()
		}
		if !slices.Equal(words(after), deps) {
			args.DependsOn = append([]string{}, words(after)...)
		}
		if args.Text == "" && args.DependsOn == nil {
			done(nil)
			return
		}
		b.team.Source.Call(api.TaskEdit, args, func(_ view.Session, err error) { done(err) })
	}
	b.openForm(f)
}

func (b *board) split() {
	text, known := b.text()
	if !known {
		return
	}
	task := b.taskArgs()
	f := dialog.NewForm(b.env, "Split "+b.selected+" into parts that run side by side")
	f.Repeated = "part"
	f.Add("part 1", text, "")
	f.Add("part 2", "", "what another member does")
	f.Submit = func(done func(error)) {
		parts := slices.DeleteFunc(f.Texts(), func(part string) bool { return strings.TrimSpace(part) == "" })
		b.team.Source.Call(api.TaskSplit, api.TaskSplitArgs{TaskArgs: task, Parts: parts}, func(_ view.Session, err error) { done(err) })
	}
	b.openForm(f)
}

// change returns the function that runs a command on the task that is selected now.
func (b *board) change(m api.Method[api.TaskArgs, view.Session], success string) func() {
	args := b.taskArgs()
	return func() {
		b.team.Source.Call(m, args, func(_ view.Session, err error) { b.env.Notice.Report(err, args.Task+" "+success) })
	}
}

func (b *board) block() {
	block := b.change(api.TaskBlock, "is blocked until you approve it")
	if t := b.task(); t.Status.Active() && len(t.Holds) == 0 {
		dialog.Ask(b.env, dialog.Question{Title: "Block " + t.ID + "?", Text: t.Member + " stops, and goes on once you approve the task.", Verb: "block"}, block)
	} else {
		block()
	}
}

func (b *board) reset() {
	q := dialog.Question{Title: "Reset " + b.selected + "?", Text: "It is done again from its start, and so is all that depends on it.", Verb: "reset"}
	dialog.Ask(b.env, q, b.change(api.TaskReset, "starts again"))
}
