package api

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"pimux/teams/format"
)

// A Binding fills a command's arguments from a command line.
type Binding struct {
	command *Command
	args    reflect.Value
}

// Bind adds the command's flags to a flag set. A field of Args takes part through its `cli` tag:
//
//	--name      a flag, described by the jsonschema tag
//	NAME        a positional argument; [NAME] if it is optional, NAME... if it takes the rest
//	NAME,stdin  "-" stands for standard input
//	NAME,json   the argument is a JSON file, or "-", that holds the field
func (c *Command) Bind(flags *pflag.FlagSet) Binding {
	b := Binding{c, reflect.New(c.Args)}
	for _, field := range reflect.VisibleFields(c.Args) {
		name, ok := strings.CutPrefix(field.Tag.Get("cli"), "--")
		if !ok {
			continue
		}
		usage := field.Tag.Get("jsonschema")
		switch p := b.args.Elem().FieldByIndex(field.Index).Addr().Interface().(type) {
		case *bool:
			flags.BoolVar(p, name, false, usage)
		case **bool:
			flags.BoolFunc(name, usage, func(text string) error {
				value, err := strconv.ParseBool(text)
				*p = &value
				return err
			})
		case *int:
			flags.IntVar(p, name, 0, usage)
		case *string:
			flags.Var((*textFlag)(p), name, usage)
		case *JSONText:
			flags.Var((*textFlag)(p), name, usage)
		case *[]string:
			flags.Var((*listFlag)(p), name, usage)
		case pflag.Value:
			flags.Var(p, name, usage)
		}
	}
	return b
}

// A textFlag refuses an empty value, which is most often a shell variable that was not set. It would
// silently stand for the default: every team's charter instead of one's, say.
type textFlag string

func (t textFlag) String() string { return string(t) }
func (textFlag) Type() string     { return "string" }

func (t *textFlag) Set(text string) error {
	*t = textFlag(text)
	if text == "" {
		return errors.New("it is empty; give a value, or leave the flag out")
	}
	return nil
}

// A listFlag is a textFlag that may be repeated.
type listFlag []string

func (l listFlag) String() string { return strings.Join(l, ", ") }
func (listFlag) Type() string     { return "string" }

func (l *listFlag) Set(text string) error {
	*l = append(*l, text)
	return new(textFlag).Set(text)
}

type positional struct {
	name, source string
	index        []int
}

func (c *Command) positionals() []positional {
	var all []positional
	for _, field := range reflect.VisibleFields(c.Args) {
		if tag := field.Tag.Get("cli"); tag != "" && !strings.HasPrefix(tag, "--") {
			name, source, _ := strings.Cut(tag, ",")
			all = append(all, positional{name, source, field.Index})
		}
	}
	return all
}

// Usage is the command's name with its positional arguments, such as "steer ID MEMBER TEXT...|-".
func (c *Command) Usage() string {
	words := []string{c.Name}
	for _, p := range c.positionals() {
		if p.source != "" {
			p.name += "|-"
		}
		words = append(words, p.name)
	}
	return strings.Join(words, " ")
}

// Fill takes the positional arguments, once the flags are parsed, and returns a pointer to the
// complete Args. With a nil stdin, "-" is refused, and so is a pipe, which could keep the caller waiting.
func (b Binding) Fill(words []string, stdin io.Reader) (any, error) {
	for _, p := range b.command.positionals() {
		if len(words) == 0 {
			if strings.HasPrefix(p.name, "[") {
				break
			}
			missing := strings.TrimSuffix(p.name, "...") + " is missing"
			if p.name == "ID" {
				missing += " (`pimux sessions` lists them)"
			}
			return nil, Errorf(CodeInput, "%s; usage: pimux %s", missing, b.command.Usage())
		}
		if words[0] == "" && strings.HasPrefix(p.name, "[") { // see textFlag
			return nil, Errorf(CodeInput, "%s is empty; give it, or leave it out", strings.Trim(p.name, "[.]"))
		}
		n := 1
		if strings.Contains(p.name, "...") {
			n = len(words)
		}
		if err := p.set(b.args.Elem().FieldByIndex(p.index), words[:n], stdin); err != nil {
			return nil, BadInput(err)
		}
		words = words[n:]
	}
	if len(words) > 0 {
		return nil, Errorf(CodeInput, "unexpected argument %q; usage: pimux %s", words[0], b.command.Usage())
	}
	if args, ok := b.args.Interface().(interface{ complete(io.Reader) error }); ok {
		return args, BadInput(args.complete(stdin))
	}
	return b.args.Interface(), nil
}

func (p positional) set(field reflect.Value, words []string, stdin io.Reader) error {
	word := strings.Join(words, " ")
	switch {
	case p.source == "json":
		name, data, err := readInput(word, stdin)
		if err != nil {
			return err
		}
		return format.DecodeRequest(name, data, field.Addr().Interface())
	case p.source == "stdin" && word == "-":
		_, data, err := readInput(word, stdin)
		field.SetString(strings.TrimRight(string(data), "\n"))
		return err
	case field.Kind() == reflect.Slice:
		field.Set(reflect.ValueOf(slices.Clone(words)))
	default:
		field.SetString(word)
	}
	return nil
}

func readInput(path string, stdin io.Reader) (name string, data []byte, err error) {
	if path != "-" {
		if info, err := os.Stat(path); stdin == nil && err == nil && !info.Mode().IsRegular() {
			return path, nil, fmt.Errorf("%s is not a regular file", path)
		}
		file, err := os.Open(path)
		if err != nil {
			return path, nil, err
		}
		defer file.Close()
		name, stdin = path, file
	} else {
		name = "standard input"
		if stdin == nil {
			return name, nil, fmt.Errorf("there is no %s here", name)
		}
	}
	data, err = format.ReadText(name, stdin, MaxInput)
	return name, data, err
}

// Parse reads a whole command line after the command's name, as the palette gives it.
func (c *Command) Parse(words []string) (any, error) {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	// In free text such as a goal, a word that starts with a dash is not a flag.
	all := c.positionals()
	interspersed := len(all) == 0 || !strings.Contains(all[0].name, "...")
	flags.SetInterspersed(interspersed)
	b := c.Bind(flags)
	if interspersed {
		words = SeparateText(flags, words)
	} else if len(words) > 0 && words[0] != "--" && !flagShape.MatchString(words[0]) {
		words = append([]string{"--"}, words...)
	}
	if err := flags.Parse(words); err != nil {
		return nil, BadInput(err)
	}
	return b.Fill(flags.Args(), nil)
}
