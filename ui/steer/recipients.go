package steer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pimux/sessions"
	"pimux/ui/fleet"
)

// recipients are the names that a message from an entry's input can start with.
func recipients(e *fleet.Entry) []string {
	names := []string{sessions.Lead}
	if e.Session != nil {
		names = fleet.MemberNames(e.Session)
	}
	for _, guest := range e.Source.State.Guests {
		names = append(names, guest.Name)
	}
	return append(names, sessions.All)
}

// address takes the @names off the start of a message. A word such as @src/main.go is no name.
func address(message string, names []string) (to []string, text string, err error) {
	for text = message; strings.HasPrefix(text, "@"); {
		end := strings.IndexFunc(text+" ", unicode.IsSpace)
		word := strings.TrimRight(text[1:end], ",:")
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) })
		if i < 0 && (word == "" || strings.ContainsAny(word, "/.")) {
			break
		}
		if i < 0 {
			return nil, "", fmt.Errorf("@%s is not in this team; there are %s", word, strings.Join(names, ", "))
		}
		if !slices.Contains(to, names[i]) {
			to = append(to, names[i])
		}
		text = strings.TrimLeftFunc(text[end:], unicode.IsSpace)
	}
	if slices.Contains(to, sessions.All) {
		to = []string{sessions.All}
	}
	return to, text, nil
}
