// Package palette finds actions and commands by a few letters, runs command lines and shows their results. Help is the
// same list by keys.
package palette

import (
	"cmp"
	"context"
	"slices"

	"pimux/keymap"
	"pimux/sessions/api"
	"pimux/ui/base"
	"pimux/ui/cells"
	"pimux/ui/dialog"
	"pimux/ui/fleet"
)

// Local runs a command line of the CLI without a terminal, and returns all that it has printed.
type Local func(ctx context.Context, words []string) (string, error)

// A Palette runs commands on the source of the selected entry.
type Palette struct {
	Env    *base.Env
	Roster *fleet.Roster
	Local  Local
	// Demo leaves for the demo.
	Demo func()
	// KeyMode is the mode of the key map whose keys work now.
	KeyMode func() string

	// StoppedServer makes the end of the connection what the person asked for.
	StoppedServer bool
}

// Actions are those that open the lists, and the merge, which is a command with a key.
func (p *Palette) Actions() base.Actions {
	return base.Actions{
		"palette": {Run: p.openCommands, KeyOnly: true},
		"help":    {Run: p.openHelp},
		"merge": {Run: func() { p.RunLine(api.Merge.Name) }, WhyNot: func() string {
			if why := p.Env.WhyNot("diff"); why != "" {
				return why
			}
			return fleet.WhyNoMergeYet(p.Roster.Current().Session)
		}},
	}
}

func offerable(c *api.Command) bool {
	return c.Group != "" && c.Who&api.Person != 0 && c != api.ServerRun.Command && c != api.PiBridge.Command
}

// offered returns the commands that the UI can run, in the order of their groups.
func offered() []*api.Command {
	groups := []string{api.GroupTeams, api.GroupBoard, api.GroupSessions, api.GroupSetup}
	commands := slices.DeleteFunc(api.Commands(), func(c *api.Command) bool { return !offerable(c) })
	slices.SortStableFunc(commands, func(x, y *api.Command) int { return slices.Index(groups, x.Group) - slices.Index(groups, y.Group) })
	return commands
}

// openCommands offers the commands and then the actions, with those that cannot act now last.
func (p *Palette) openCommands() {
	env := p.Env
	var actions, commands []dialog.Item
	listed := map[string]bool{}
	for _, mode := range []string{base.ModePrefix, base.ModeWatch, base.ModeFleet, base.ModeExited} {
		for _, b := range env.Keys.Bindings(mode) {
			if env.Offered(b.Action) && !listed[b.Action] {
				listed[b.Action] = true
				actions = append(actions, dialog.Item{
					Label: b.Label, Detail: b.Help, Key: env.KeyFor(b.Action), Disabled: env.WhyNot(b.Action), Run: func() { env.Do(b.Action) },
				})
			}
		}
	}
	for _, c := range offered() {
		// An action and a command of one name do the same thing, and the action has the key.
		if !slices.ContainsFunc(actions, func(action dialog.Item) bool { return action.Label == c.Name }) {
			commands = append(commands, dialog.Item{Label: c.Name, Detail: c.Summary, Key: env.KeyFor(":" + c.Name), Run: func() { p.RunLine(c.Name) }})
		}
	}
	items := slices.Concat(commands, actions)
	slices.SortStableFunc(items, func(x, y dialog.Item) int { return cmp.Compare(min(len(x.Disabled), 1), min(len(y.Disabled), 1)) })
	dialog.OpenPicker(env, "Commands", "palette", items).TakeQuery = func(query string, found bool) bool {
		command, rest := findCommand(splitWords(query))
		isLine := command != nil && len(rest) > 0 || !found
		if isLine {
			p.RunLine(query)
		}
		return isLine
	}
}

// openHelp lists every binding, those of the present mode first, and then every command.
func (p *Palette) openHelp() {
	env, current := p.Env, p.KeyMode()
	var items []dialog.Item
	listed := map[string]bool{}
	for _, mode := range append([]string{current, base.ModePrefix, base.ModeFleet, base.ModeWatch, "steer", "copy"}, env.Keys.Modes()...) {
		if !listed[mode] {
			listed[mode] = true
			items = append(items, p.keyItems(mode, mode == base.ModePrefix || mode == current && env.Stack.Top() == nil)...)
		}
	}
	for _, c := range offered() {
		items = append(items, dialog.Item{Label: ":" + c.Name, Detail: c.Summary, Key: "command", Run: func() { p.RunLine(c.Name) }})
	}
	dialog.OpenPicker(env, "Keys", "help", items)
}

// keyItems are the bindings of a mode. runnable lets the person run them from the list.
func (p *Palette) keyItems(mode string, runnable bool) (items []dialog.Item) {
	for _, b := range p.Env.Keys.Bindings(mode) {
		if len(b.Keys) == 0 {
			continue
		}
		item := dialog.Item{Label: keyList("", b.Keys), Detail: b.Help, Key: mode}
		if mode == base.ModePrefix {
			item.Label, item.Key = keyList(keymap.Display(p.Env.Keys.Prefix())+" ", b.Keys), ""
		}
		if runnable && !p.Env.Actions[b.Action].KeyOnly {
			item.Run = func() { p.Env.Do(b.Action) }
		}
		items = append(items, item)
	}
	return items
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
