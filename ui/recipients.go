package ui

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pimux/sessions"
)

// recipients are the names that a message from an entry's input can start with.
func (a *app) recipients(e *entry) (names []string) {
	if e.session != nil {
		names = memberNames(e.session)
	} else {
		names = []string{sessions.Lead}
	}
	for _, guest := range a.fleet.Guests {
		names = append(names, guest.Name)
	}
	return append(names, sessions.All)
}

func memberNames(s *sessions.View) (names []string) {
	for _, m := range s.Members {
		names = append(names, m.Name)
	}
	return names
}

// recipient is who a message goes to unless it names others.
func (e *entry) recipient() string {
	switch {
	case e.session == nil:
		return e.name
	case e.member == nil:
		return sessions.All
	}
	return e.member.Name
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
