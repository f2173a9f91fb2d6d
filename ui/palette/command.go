package palette

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/view"
	"pimux/ui/cells"
	"pimux/ui/describe"
	"pimux/ui/dialog"
	"pimux/ui/diff"
	"pimux/ui/fleet"
)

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
				words = append(words, word)
				line = rest
				continue
			}
		}
		end := strings.IndexFunc(line+" ", unicode.IsSpace)
		words = append(words, line[:end])
		line = line[end:]
	}
	return words
}

func flagsOf(c *api.Command) *pflag.FlagSet {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	c.Bind(flags)
	return flags
}

// A commandLine is a command with the words that were typed after its name.
type commandLine struct {
	*api.Command
	source *fleet.Source
	// rest is what words were split from.
	rest  string
	words []string
}

// RunLine runs a command line. If that is not complete or not right, the person gets to edit it.
func (p *Palette) RunLine(text string) {
	text = strings.TrimSpace(text)
	c, words := findCommand(splitWords(text))
	if c == nil {
		p.Env.Notice.Warn("There is no command %q here", text)
		return
	}
	line := commandLine{c, p.Roster.Current().Source, strings.TrimSpace(strings.TrimPrefix(text, c.Name)), words}
	implied, doubtful := p.implied(line)
	if doubtful == "" {
		p.parse(line, implied)
		return
	}
	line.source.Call(api.SessionsResolve, api.SessionArgs{Session: doubtful}, func(_ string, err error) {
		if err == nil {
			implied = nil
		}
		p.parse(line, implied)
	})
}

// implied returns the selected session, member, task or pane, as far as the line leaves them out. doubtful is a first
// word that may be a stored session's id, which only the server knows. If it is one, nothing is implied.
func (p *Palette) implied(line commandLine) (words []string, doubtful string) {
	flags := flagsOf(line.Command)
	_ = flags.Parse(line.words) // Command.Parse reports what is wrong
	given := flags.Args()
	usage := append(strings.Fields(usageOf(line.Command)), "", "")
	e, team := p.Roster.Current(), p.Roster.Team()
	inDiff, _ := diff.Shown(p.Env) // it may be of a session that is not selected
	switch {
	case line.Command == api.Merge.Command && len(given) == 0 && inDiff != "":
		return []string{inDiff}, ""
	case usage[0] == "PANE" && len(given) == 0 && e.Pane != "":
		return []string{e.Pane}, ""
	case usage[0] == "ID|FILE" && len(given) == 0 && e.Transcript() != "":
		return []string{e.Transcript()}, ""
	case usage[0] != "ID" || team == nil || len(given) > 0 && (usage[1] == "" || namesSession(line.source, given)):
		return nil, ""
	}
	words = []string{team.Session.ID}
	if usage[1] == "MEMBER" && e.Member != nil && (len(given) == 0 || !namesMember(team.Session, given[0])) {
		words = append(words, e.Member.Name)
	}
	if task := p.Roster.Task(); usage[1] == "TASK" && task != nil && len(given) == 0 {
		words = append(words, task.ID)
	}
	if len(given) > 0 && mayStartID(strings.ToLower(given[0])) {
		doubtful = strings.ToLower(given[0])
	}
	return words, doubtful
}

func namesMember(s *view.Session, word string) bool {
	return slices.ContainsFunc(append(fleet.MemberNames(s), sessions.All), func(name string) bool { return strings.EqualFold(name, strings.TrimPrefix(word, "@")) })
}

const digits, hexLetters = "0123456789", "abcdef"

// namesSession tells an id from the first word of a text. A mistyped id must be refused, never sent
// as text, so whatever looks like one counts, whether or not the session exists.
func namesSession(source *fleet.Source, words []string) bool {
	word := strings.ToLower(words[0])
	if len(word) >= 6 && strings.Trim(word, digits+hexLetters) == "" && strings.ContainsAny(word, digits) {
		return true
	}
	return len(words) > 1 && slices.ContainsFunc(source.State.Sessions, func(s view.Session) bool {
		return strings.HasPrefix(s.ID, word) && (namesMember(&s, words[1]) || s.Task(words[1]) != nil)
	})
}

// mayStartID leaves out short words and numbers, which start an id only by chance.
func mayStartID(word string) bool {
	return len(word) >= 4 || strings.ContainsAny(word, digits) && strings.ContainsAny(word, hexLetters)
}

func (p *Palette) parse(line commandLine, implied []string) {
	words := slices.Concat(implied, line.words)
	args, err := line.Parse(words)
	if err == nil {
		err = line.Check(args)
	}
	if err != nil {
		p.askForRest(line, implied, err)
		return
	}
	// The sidebar shows how the work goes, so there is nothing to wait for.
	switchOn(args, "Detach")
	switchOn(args, "Background")
	run := func() { p.run(line.source, line.Command, args) }
	if line.Local {
		run = func() { p.runLocal(line.source, line.Command, words) }
	}
	if line.Confirm == "" {
		run()
		return
	}
	merge, merging := args.(*api.MergeArgs)
	text := []string{strings.Join(slices.Concat([]string{"pimux", line.Name}, words), " ")}
	for _, s := range line.source.State.Sessions {
		if len(words) == 0 || !strings.HasPrefix(s.ID, words[0]) {
			continue
		}
		if why := fleet.WhyNoMergeYet(&s); merging && why != "" {
			p.Env.Notice.Warn("%s", why)
			return
		}
		text = append(text, fmt.Sprintf("%s · %s · %s tasks", s.Team, cells.Word(string(s.Status)), describe.Progress(&s)), cells.Truncate(sessions.OneLine(s.Goal), 100))
	}
	question := dialog.Ask(p.Env, dialog.Question{Title: line.Confirm, Text: strings.Join(text, "\n")}, run)
	if merging {
		if session, change := diff.Shown(p.Env); session == merge.Session {
			merge.Expect = cmp.Or(merge.Expect, change)
		}
		previewMerge(line.source, merge.SessionArgs, question)
	}
}

// askForRest lets the person mend a line. What the selection gave is left out of the label, and not asked for.
func (p *Palette) askForRest(line commandLine, implied []string, problem error) {
	if len(line.words) > 0 {
		p.Env.Notice.Warn("%v", problem)
	} else if flags := flagsOf(line.Command); flags.HasFlags() {
		names := "It also takes"
		flags.VisitAll(func(f *pflag.Flag) { names += " --" + f.Name })
		p.Env.Notice.Inform("%s", names)
	}
	head := strings.Join(append([]string{line.Name}, implied...), " ")
	missing := strings.Fields(usageOf(line.Command))[len(implied):]
	dialog.OpenPrompt(p.Env, dialog.PromptOptions{
		Label: strings.Join(append([]string{line.Name}, missing...), " "), Text: line.rest,
		Accept: func(text string) { p.RunLine(head + " " + text) },
	})
}

// canSwitchOn reports whether a command's arguments have a switch of this name that is off.
func canSwitchOn(args any, name string) bool {
	field := reflect.ValueOf(args).Elem().FieldByName(name)
	return field.Kind() == reflect.Bool && !field.Bool()
}

func switchOn(args any, name string) {
	if canSwitchOn(args, name) {
		reflect.ValueOf(args).Elem().FieldByName(name).SetBool(true)
	}
}
