// Package syntax checks the text of a path or a glob to reserve, without looking at any file.
package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Wildcards are the characters that make a path a glob.
const Wildcards = "*?[{"

// MaxPath bounds a path, in bytes.
const MaxPath = 4096

// maxAlternatives bounds what the braces of one glob may stand for.
const maxAlternatives = 256

// Check refuses a text that is no pattern, wherever it is used.
func Check(text string) error {
	wild := strings.IndexAny(text, Wildcards)
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("a path to reserve is empty")
	case len(text) > MaxPath:
		return fmt.Errorf("a path to reserve is longer than %d bytes", MaxPath)
	case wild < 0:
	case !doublestar.ValidatePattern(text) || slices.Contains(strings.Split(text[wild:], "/"), ".."):
		return fmt.Errorf("%q is not a valid glob", text)
	case Alternatives(text) == nil:
		return fmt.Errorf("%q has more than %d alternatives", text, maxAlternatives)
	}
	return nil
}

// Alternatives writes out all the braces of a valid glob. It returns nil if that gives too many.
func Alternatives(glob string) (all []string) {
	for todo := []string{glob}; len(todo) > 0; todo = todo[1:] {
		if len(all)+len(todo) > maxAlternatives {
			return nil
		}
		if choices := expand(todo[0]); choices != nil {
			todo = append(todo, choices...)
		} else {
			all = append(all, todo[0])
		}
	}
	return all
}

// expand writes out the first pair of braces, or returns nil if there is none.
func expand(glob string) (choices []string) {
	var depth, open, from int
	inClass := false
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			depth++
			if depth == 1 {
				open, from = i, i+1
			}
		case c == ',' && depth == 1:
			choices, from = append(choices, glob[from:i]), i+1
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			choices = append(choices, glob[from:i])
			for n, choice := range choices {
				choices[n] = glob[:open] + choice + glob[i+1:]
			}
			return choices
		}
	}
	return nil
}
