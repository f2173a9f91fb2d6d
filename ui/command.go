package ui

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/store"
	"pimux/ui/cells"
	"pimux/ui/widget"
)

func offerable(c *api.Command) bool {
	return c.Group != "" && c.Who&api.Person != 0 && c != api.ServerRun.Command && c != api.PiBridge.Command
}

// usageOf is a command's positional arguments, such as "ID MEMBER TEXT...".
func usageOf(c *api.Command) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(c.Usage(), c.Name), "|-", ""))
}

// findCommand takes the longest name that fits, so that `config get` is not `config`.
func findCommand(words []string) (command *api.Command, rest []string) {
	for _, c := range api.Commands() {
		name := strings.Fields(c.Name)
		if offerable(c) && len(words) >= len(name) && slices.Equal(words[:len(name)], name) && (command == nil || len(c.Name) > len(command.Name)) {
			command, rest = c, words[len(name):]
		}
	}
	return command, rest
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

func flagsOf(c *api.Command) *pflag.FlagSet {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	c.Bind(flags)
	return flags
}

// withSelection puts the selected session, member, task or pane where the words leave them out.
func (a *app) withSelection(c *api.Command, words []string) []string {
	flags := flagsOf(c)
	_ = flags.Parse(words) // Command.Parse reports what is wrong
	given, usage, e := flags.Args(), append(strings.Fields(usageOf(c)), "", ""), a.roster.current()
	switch {
	case usage[0] == "PANE" && len(given) == 0 && e.Pane != "":
		return append([]string{e.Pane}, words...)
	case usage[0] == "ID|FILE" && len(given) == 0 && e.transcript() != "":
		return append([]string{e.transcript()}, words...)
	case usage[0] != "ID" || a.team() == nil || len(given) > 0 && (usage[1] == "" || a.namesSession(given)):
		return words
	}
	s, task := a.team().session, a.selectedTask()
	switch {
	case usage[1] == "MEMBER" && e.member != nil && (len(given) == 0 || !namesMember(s, given[0])):
		words = append([]string{e.member.Name}, words...)
	case usage[1] == "TASK" && task != nil && len(given) == 0:
		words = append([]string{task.ID}, words...)
	}
	return append([]string{s.ID}, words...)
}

func namesMember(s *sessions.View, word string) bool {
	return slices.ContainsFunc(append(memberNames(s), sessions.All), func(name string) bool { return strings.EqualFold(name, strings.TrimPrefix(word, "@")) })
}

// namesSession tells an id from the first word of a text. A mistyped id must be refused, never sent
// as text, so whatever looks like one counts, whether or not the session exists.
func (a *app) namesSession(words []string) bool {
	word := strings.ToLower(words[0])
	if len(word) >= 6 && strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsAny(word, "0123456789") {
		return true
	}
	var live []string
	for _, s := range a.fleet.Sessions {
		if live = append(live, s.ID); strings.HasPrefix(s.ID, word) && len(words) > 1 && (namesMember(&s, words[1]) || s.Task(words[1]) != nil) {
			return true
		}
	}
	_, err := store.New(a.project.Root).Resolve(word, live)
	return err == nil && (len(word) >= 4 || strings.ContainsAny(word, "0123456789") && strings.ContainsAny(word, "abcdef"))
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
	if err == nil {
		err = c.Check(args)
	}
	if err != nil {
		if len(words) > 0 {
			a.warn("%v", err)
		} else if flags := flagsOf(c); flags.HasFlags() {
			names := "It also takes"
			flags.VisitAll(func(f *pflag.Flag) { names += " --" + f.Name })
			a.inform("%s", names)
		}
		// What the selection gave is left out of the label, so it must not be asked for again.
		head := strings.Join(append([]string{c.Name}, filled[:len(filled)-len(words)]...), " ")
		rest := strings.TrimPrefix(strings.TrimSpace(line), c.Name)
		label := strings.Join(append([]string{c.Name}, strings.Fields(usageOf(c))[len(filled)-len(words):]...), " ")
		a.ask(&prompt{label: label, accept: func(text string) { a.runLine(head + " " + text) }}, strings.TrimSpace(rest))
		return
	}
	// The sidebar shows how the work goes, so there is nothing to wait for.
	setFlag(args, "Detach")
	setFlag(args, "Background")
	run := func() { a.runCommand(c, args) }
	if c.Local {
		run = func() { a.runLocal(c, filled) }
	}
	if c.Confirm == "" {
		run()
		return
	}
	var text strings.Builder
	text.WriteString("pimux " + strings.Join(append([]string{c.Name}, filled...), " "))
	for _, s := range a.fleet.Sessions {
		if len(filled) == 0 || !strings.HasPrefix(s.ID, filled[0]) {
			continue
		}
		if why := whyTooEarly(&s); c == api.Merge.Command && why != "" {
			a.warn("%s", why)
			return
		}
		fmt.Fprintf(&text, "\n%s · %s · %s tasks\n%s", s.Team, cells.Word(string(s.Status)), progressText(&s), cells.Truncate(sessions.OneLine(s.Goal), 100))
	}
	q := &question{widget.Confirm{Title: c.Confirm, Text: text.String()}, run}
	a.push(q)
	if merge, ok := args.(*api.MergeArgs); ok {
		a.forecastMerge(merge.SessionArgs, q)
	}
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
