package ui

import (
	"slices"
	"strings"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/widget"
)

func (b *board) taskArgs() api.TaskArgs {
	return api.TaskArgs{Session: b.session.ID, Task: b.selected}
}

// completing makes a field one line whose words complete to names.
func completing(f *field, names []string) *field {
	f.OneLine = true
	f.Complete = func(word string) (found []string) {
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
	return f
}

func (b *board) afterField(f *form, deps []string) *field {
	var ids []string
	for _, t := range b.session.Tasks {
		ids = append(ids, t.ID)
	}
	return completing(f.add("after", strings.Join(deps, " "), "the ids of the tasks that it waits for"), ids)
}

func (f *field) words() []string { return strings.Fields(strings.ReplaceAll(f.Text(), ",", " ")) }

func (b *board) add(a *app) {
	f := &form{title: "Add a task"}
	text := f.add("task", "", "what is to be done")
	role := completing(f.add("role", "", "who does it; the team's first writer if empty"), memberNames(b.session))
	after, risks := b.afterField(f, nil), completing(f.add("risks", "", "labels such as migration, which hold it for your approval"), nil)
	f.submit = func(done func(error)) {
		args := api.TaskAddArgs{
			SessionArgs: b.taskArgs().SessionArgs, Text: text.Text(), Role: strings.TrimSpace(role.Text()), DependsOn: after.words(), Risks: risks.words(),
		}
		call(a, api.TaskAdd, args, func(_ sessions.View, err error) {
			if done(err); err == nil {
				a.inform("Added the task")
			}
		})
	}
	a.fillIn(b.session.ID, f)
}

// text returns the selected task's text, or says that it has not come yet.
func (b *board) text(a *app) (string, bool) {
	full, known := a.withTexts(b.session, b.task())
	if !known {
		a.warn("The text of %s has not arrived yet", b.selected)
	}
	return full.Text, known
}

func (b *board) edit(a *app) {
	before, known := b.text(a)
	if !known {
		return
	}
	f, task, deps := &form{title: "Edit " + b.selected}, b.taskArgs(), b.task().DependsOn
	text, after := f.add("task", before, "unchanged if empty"), b.afterField(f, deps)
	before = text.Text()
	f.submit = func(done func(error)) {
		args := api.TaskEditArgs{TaskArgs: task}
		if text.Text() != before {
			args.Text = text.Text()
		}
		if !slices.Equal(after.words(), deps) {
			args.DependsOn = append([]string{}, after.words()...)
		}
		if args.Text == "" && args.DependsOn == nil {
			done(nil)
			return
		}
		call(a, api.TaskEdit, args, func(_ sessions.View, err error) { done(err) })
	}
	a.fillIn(b.session.ID, f)
}

func (b *board) split(a *app) {
	text, known := b.text(a)
	if !known {
		return
	}
	f, task := &form{title: "Split " + b.selected + " into parts that run side by side", grows: "part"}, b.taskArgs()
	f.add("part 1", text, "")
	f.add("part 2", "", "what another member does")
	f.submit = func(done func(error)) {
		args := api.TaskSplitArgs{TaskArgs: task}
		for _, part := range f.fields {
			if strings.TrimSpace(part.Text()) != "" {
				args.Parts = append(args.Parts, part.Text())
			}
		}
		call(a, api.TaskSplit, args, func(_ sessions.View, err error) { done(err) })
	}
	a.fillIn(b.session.ID, f)
}

func (b *board) block(a *app) {
	args := b.taskArgs()
	block := func() {
		call(a, api.TaskBlock, args, func(_ sessions.View, err error) { a.conclude(err, args.Task+" is blocked until you approve it") })
	}
	if t := b.task(); t.Status.Active() && len(t.Holds) == 0 {
		a.confirm(widget.Confirm{Title: "Block " + t.ID + "?", Text: t.Member + " stops, and goes on once you approve the task.", Verb: "block"}, block)
	} else {
		block()
	}
}

func (b *board) reset(a *app) {
	args := b.taskArgs()
	a.confirm(widget.Confirm{Title: "Reset " + args.Task + "?", Text: "It is done again from its start, and so is all that depends on it.", Verb: "reset"}, func() {
		call(a, api.TaskReset, args, func(_ sessions.View, err error) { a.conclude(err, args.Task+" starts again") })
	})
}
