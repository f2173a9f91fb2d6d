package server

import (
	"slices"
	"strings"

	"pimux/sessions/api"
)

// minSecret keeps a password such as "postgres" from being replaced wherever that word occurs.
const minSecret = 16

// concealer replaces each key in an environment by $NAME. What agents and commands say passes
// through it on the way to the journal, and an agent that reads $NAME can still use it in its shell.
// It works on JSON too, since it takes no value that JSON would escape.
func concealer(env []string) *strings.Replacer {
	var keys [][2]string
	for _, entry := range api.CleanEnv(env) {
		if name, value, _ := strings.Cut(entry, "="); isKey(name, value) {
			keys = append(keys, [2]string{value, "$" + name})
		}
	}
	slices.SortFunc(keys, func(a, b [2]string) int { return len(b[0]) - len(a[0]) }) // one may begin with another
	var pairs []string
	for _, key := range keys {
		pairs = append(pairs, key[:]...)
	}
	return strings.NewReplacer(pairs...)
}

// conceal is for the output of a command that ran in the session's environment.
func (sess *session) conceal(text string) string {
	if text == "" {
		return ""
	}
	return concealer(sess.launch.env).Replace(text)
}

func isKey(name, value string) bool {
	plain := !strings.ContainsFunc(name+value, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' })
	if !plain || len(value) < minSecret || value[0] == '/' || value[0] == '~' {
		return false
	}
	if _, rest, isURL := strings.Cut(value, "://"); isURL {
		if user, _, ok := strings.Cut(rest, "@"); ok && strings.Contains(user, ":") {
			return true
		}
	}
	return strings.ContainsAny(value, "0123456789") && slices.ContainsFunc(strings.Fields("KEY TOKEN SECRET PASS CREDENTIAL"),
		func(sign string) bool { return strings.Contains(strings.ToUpper(name), sign) })
}
