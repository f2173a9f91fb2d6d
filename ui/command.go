package ui

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

func offerable(c *api.Command) bool { return c.Group != "" && !c.Local && c.Who&api.Person != 0 }

// usageOf is a command's positional arguments, such as "ID MEMBER TEXT...".
func usageOf(c *api.Command) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(c.Usage(), c.Name), "|-", ""))
}

func findCommand(words []string) (command *api.Command, rest []string) {
	for _, c := range api.Commands() {
		name := strings.Fields(c.Name)
		if offerable(c) && len(words) >= len(name) && slices.Equal(words[:len(name)], name) {
			return c, words[len(name):]
		}
	}
	return nil, nil
}

// splitWords splits at spaces. A quote counts only if it opens a word and is closed, so that an
// apostrophe in a sentence is text.
func splitWords(line string) []string {
	var words []string
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		if line[0] == '"' || line[0] == '\'' {
			if word, rest, closed := strings.Cut(line[1:], line[:1]); closed {
				words, line = append(words, word), rest
				continue
			}
		}
		end := strings.IndexFunc(line+" ", unicode.IsSpace)
		words, line = append(words, line[:end]), line[end:]
	}
	return words
}

// withSelection puts the selected session, member or pane where the words leave them out.
func (a *app) withSelection(c *api.Command, words []string) []string {
	usage, e := strings.Fields(usageOf(c)), a.roster.current()
	given := len(words) > 0 && !strings.HasPrefix(words[0], "-")
	switch {
	case len(usage) == 0:
	case usage[0] == "PANE" && !given && e.Pane != "":
		return append([]string{e.Pane}, words...)
	case usage[0] == "ID" && a.team() != nil:
		named := given && (len(usage) == 1 || len(words[0]) >= 4 &&
			slices.ContainsFunc(a.fleet.Sessions, func(s sessions.View) bool { return strings.HasPrefix(s.ID, words[0]) }))
		if named {
			break
		}
		s := a.team().session
		if len(usage) > 1 && usage[1] == "MEMBER" && e.member != nil && (!given || !slices.Contains(recipients(s), words[0])) {
			words = append([]string{e.member.Name}, words...)
		}
		return append([]string{s.ID}, words...)
	}
	return words
}

// runLine runs a command line. If that is not complete or not right, the person gets to edit it.
func (a *app) runLine(line string) {
	c, words := findCommand(splitWords(line))
	if c == nil {
		a.warn("There is no command %q here", strings.TrimSpace(line))
		return
	}
	filled := a.withSelection(c, words)
	args, err := c.Parse(filled)
	if err != nil {
		if len(words) > 0 {
			a.warn("%v", err)
		}
		rest := strings.TrimPrefix(strings.TrimSpace(line), c.Name)
		label := strings.Join(append([]string{c.Name}, strings.Fields(usageOf(c))[len(filled)-len(words):]...), " ")
		a.ask(&prompt{label: label, accept: func(text string) { a.runLine(c.Name + " " + text) }}, strings.TrimSpace(rest))
		return
	}
	// The sidebar shows how the work goes, so there is nothing to wait for.
	setFlag(args, "Detach")
	setFlag(args, "Background")
	if c.Confirm == "" {
		a.runCommand(c, args)
		return
	}
	text := "pimux " + strings.Join(append([]string{c.Name}, filled...), " ")
	for _, s := range a.fleet.Sessions {
		if len(filled) > 0 && strings.HasPrefix(s.ID, filled[0]) {
			text += "\n" + cells.Truncate(s.Team+": "+s.Goal, 100)
		}
	}
	a.confirm(widget.Confirm{Title: c.Confirm, Text: text}, func() { a.runCommand(c, args) })
}

// setFlag sets a switch among a command's arguments, and reports whether that changed anything.
func setFlag(args any, name string) bool {
	field := reflect.ValueOf(args).Elem().FieldByName(name)
	if field.Kind() != reflect.Bool || field.Bool() {
		return false
	}
	field.SetBool(true)
	return true
}

func (a *app) runCommand(c *api.Command, args any) {
	a.stoppingServer = a.stoppingServer || c == api.ServerStop.Command
	background(a, func() (result json.RawMessage, err error) {
		err = a.server.Call(a.ctx, c.Name, args, &result)
		return result, err
	}, func(result json.RawMessage, err error) {
		switch {
		case err == nil:
			a.present(c, result)
		case api.CodeOf(err) == api.CodeConfirm && setFlag(args, "Yes"):
			a.confirm(widget.Confirm{Title: c.Name, Text: err.Error()}, func() { a.runCommand(c, args) })
		default:
			a.warn("%v", err)
		}
	})
}

// present shows a command's result. Those that change the fleet need no more than a word.
func (a *app) present(c *api.Command, result json.RawMessage) {
	var views api.Listing
	var value map[string]any
	switch _ = json.Unmarshal(result, &value); { // a result need not be an object
	case c == api.Status.Command && json.Unmarshal(result, &views) == nil && len(views) == 0:
		a.inform("There is no team session")
	case c == api.Status.Command, c == api.Result.Command && json.Unmarshal([]byte("["+string(result)+"]"), &views) == nil:
		a.push(&pager{title: c.Name, lines: func(width int) (lines []cells.Line) {
			for i := range views {
				lines = append(append(lines, a.report(&views[i], width)...), nil)
			}
			return lines
		}})
	case c == api.PaneNew.Command, a.presentWorktrees(c, result):
	case value["tasks"] != nil:
		a.inform("%s: %v is %v", c.Name, value["team"], value["status"])
	case value["note"] != nil:
		a.inform("%s: %v", c.Name, value["note"])
	case c == api.Steer.Command:
		a.inform("%s: queued", c.Name)
	case c.Confirm != "" || value != nil && len(value) == 0:
		a.inform("%s: done", c.Name)
	default:
		text := readable(result)
		a.push(&pager{title: c.Name, lines: func(width int) []cells.Line { return cells.Line{cells.S(text, a.th.Text)}.Wrap(width) }})
	}
}

// readable writes JSON as YAML, with its keys in their order.
func readable(data json.RawMessage) string {
	var root yaml.Node
	if yaml.Unmarshal(data, &root) != nil {
		return string(data)
	}
	var plain func(n *yaml.Node)
	plain = func(n *yaml.Node) {
		n.Style = 0
		for _, child := range n.Content {
			plain(child)
		}
	}
	plain(&root)
	text, err := yaml.Marshal(&root)
	if err != nil {
		return string(data)
	}
	return strings.TrimSpace(string(text))
}
