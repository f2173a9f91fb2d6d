package ui

import (
	"cmp"
	"slices"

	"github.com/gdamore/tcell/v2"

	"pimux/keymap"
	"pimux/panes/input"
	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

// A chooser is the palette, the help or another choice. An item's Value is the function that runs it, or nil.
type chooser struct {
	*widget.Picker
	name string
	// takesLines lets the person type a whole command line in place of a search.
	takesLines bool
}

func (*chooser) mode() string { return "picker" }

func (c *chooser) purpose() string { return c.name }

func (c *chooser) draw(a *app, s tcell.Screen) {
	widget.Backdrop(s, a.body(), a.th)
	c.Draw(s, a.body(), a.th)
}

func (c *chooser) handle(a *app, ev input.Event) {
	outcome := c.Handle(ev, a.keys)
	if outcome == widget.Open {
		return
	}
	a.drop(c)
	item, found := c.Selected()
	run, _ := item.Value.(func())
	switch command, rest := findCommand(splitWords(c.Query())); {
	case outcome == widget.Dismissed:
	case c.takesLines && (command != nil && len(rest) > 0 || !found):
		a.runLine(c.Query())
	case item.Disabled != "":
		a.warn("%s", item.Disabled)
	case run != nil:
		run()
	}
}

// offered returns the commands that the UI can run, in the order of their groups.
func offered() []*api.Command {
	groups := []string{api.GroupSetup, api.GroupSessions, api.GroupBoard, api.GroupTeams}
	commands := slices.DeleteFunc(api.Commands(), func(c *api.Command) bool { return !offerable(c) })
	slices.SortStableFunc(commands, func(x, y *api.Command) int { return slices.Index(groups, y.Group) - slices.Index(groups, x.Group) })
	return commands
}

// palette offers the app's actions and the server's commands.
func (a *app) palette() {
	var items []widget.Item
	listed := map[string]bool{}
	for _, mode := range []string{modePrefix, modeWatch, modeFleet, modeExited} {
		for _, b := range a.keys.Bindings(mode) {
			if _, isCommand := keymap.Command(b.Action); isCommand || listed[b.Action] || actionNamed(b.Action).keyOnly {
				continue
			}
			listed[b.Action] = true
			items = append(items, widget.Item{
				Label: b.Label, Detail: b.Help, Key: a.keyFor(b.Action), Disabled: a.whyNot(b.Action), Value: func() { a.do(b.Action) },
			})
		}
	}
	var commands []widget.Item
	for _, c := range offered() {
		item := widget.Item{Label: c.Name, Detail: c.Summary, Key: a.keyFor(":" + c.Name), Value: func() { a.runLine(c.Name) }}
		// An action and a command of one name do the same thing, and the action has the key.
		if !slices.ContainsFunc(items, func(action widget.Item) bool { return action.Label == c.Name }) {
			commands = append(commands, item)
		}
	}
	items = append(commands, items...)
	slices.SortStableFunc(items, func(x, y widget.Item) int { return cmp.Compare(min(len(x.Disabled), 1), min(len(y.Disabled), 1)) })
	a.push(&chooser{widget.NewPicker("Commands", items), "palette", true})
}

// help lists every binding, those of the present mode first, and then every command.
func (a *app) help() {
	var items []widget.Item
	current := a.keyMode()
	listed := map[string]bool{}
	for _, mode := range append([]string{current, modePrefix, modeFleet, modeWatch, "steer", "copy"}, a.keys.Modes()...) {
		if listed[mode] {
			continue
		}
		listed[mode] = true
		for _, b := range a.keys.Bindings(mode) {
			if len(b.Keys) == 0 {
				continue
			}
			item := widget.Item{Label: keyList("", b.Keys), Detail: b.Help, Key: mode}
			if mode == modePrefix {
				item.Label, item.Key = keyList(keymap.Display(a.keys.Prefix())+" ", b.Keys), ""
			}
			if (mode == modePrefix || mode == current && len(a.layers) == 0) && !actionNamed(b.Action).keyOnly {
				item.Value = func() { a.do(b.Action) }
			}
			items = append(items, item)
		}
	}
	for _, c := range offered() {
		items = append(items, widget.Item{Label: ":" + c.Name, Detail: c.Summary, Key: "command", Value: func() { a.runLine(c.Name) }})
	}
	a.push(&chooser{Picker: widget.NewPicker("Keys", items), name: "help"})
}

// keyList names as many keys as leave room for the sentence beside them on a small screen.
func keyList(prefix string, keys []string) string {
	const room = 16
	list := prefix + keymap.Display(keys[0])
	for _, key := range keys[1:] {
		longer := list + " " + keymap.Display(key)
		if cells.Width(longer) > room {
			return list + " …"
		}
		list = longer
	}
	return list
}
