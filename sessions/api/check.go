package api

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"pimux/sessions"
)

// The limits on a command's arguments.
const (
	// MaxInput bounds all of a call's text together, and what is read from a file or standard input.
	MaxInput = 4 << 20
	// MaxWord bounds an argument that is no prose, such as a name, a model or a path.
	MaxWord = 4 << 10
	// MaxItems bounds a list.
	MaxItems = 10_000
)

// Check refuses a value of Args that is past a limit or is not UTF-8, which JSON would silently
// mend. A field of text, or a list of texts, says more with its tags:
//
//	enum:"a,b"   it is one of these words, whose case Check folds
//	is:"prose"   it may be as long as a task, not just MaxWord, and keys are hidden in an agent's
//	is:"error"   it is prose in which what only looks like a key is hidden too
//	is:"argv"    it may be as long, and stays as it is
//	is:"local"   pimux filled it in, or it names a file that only the CLI opens; nothing is checked
func (c *Command) Check(args any) error {
	if c.Who == Bridge {
		return nil
	}
	value, total := reflect.ValueOf(args).Elem(), 0
	for _, field := range reflect.VisibleFields(c.Args) {
		if field.Tag.Get("is") == "local" || !field.IsExported() {
			continue
		}
		v := value.FieldByIndex(field.Index)
		name := cmp.Or(jsonName(field), field.Name)
		var texts []string
		switch v.Kind() {
		case reflect.String:
			texts = []string{v.String()}
		case reflect.Slice:
			if v.Len() > MaxItems {
				return Errorf(CodeInput, "%s has %d items; the limit is %d", name, v.Len(), MaxItems)
			}
			texts, _ = v.Interface().([]string) // tasks and assignments have rules of their own
		default:
		}
		for _, text := range texts {
			if err := checkText(name, text, field.Tag.Get("is") != ""); err != nil {
				return err
			}
			total += len(text)
			if total > MaxInput {
				return Errorf(CodeInput, "the arguments together are larger than the limit of %d KiB", MaxInput>>10)
			}
		}
		if choices := field.Tag.Get("enum"); choices != "" && v.String() != "" {
			v.SetString(strings.ToLower(v.String()))
			if !slices.Contains(strings.Split(choices, ","), v.String()) {
				return Errorf(CodeInput, "%s is %q; use one of %s", name, v.String(), strings.ReplaceAll(choices, ",", ", "))
			}
		}
	}
	return nil
}

func checkText(name, text string, long bool) error {
	limit := MaxWord
	if long {
		limit = sessions.MaxText
	}
	if len(text) > limit {
		return Errorf(CodeInput, "%s is %d bytes long; the limit is %d KiB", name, len(text), limit>>10)
	}
	if !utf8.ValidString(text) {
		return Errorf(CodeInput, "%s is not UTF-8; set the terminal to UTF-8, or convert the text with iconv", name)
	}
	return nil
}
