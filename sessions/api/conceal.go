package api

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

const (
	// minKey keeps a password such as "postgres" from being replaced wherever that word occurs.
	minKey = 16
	// minRandom is the run of letters and digits that tells a key from a name such as "shop-api-2024".
	minRandom = 12
)

// A Concealer replaces each key of an environment by $NAME. What agents and commands say passes
// through one before it is stored, and an agent that reads $NAME can still use it in its shell.
type Concealer struct{ *strings.Replacer }

// NewConcealer finds the keys in env.
func NewConcealer(env []string) Concealer {
	var keys [][2]string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); isKey(strings.ToUpper(name), value) {
			keys = append(keys, [2]string{value, "$" + name})
		}
	}
	slices.SortFunc(keys, func(a, b [2]string) int { return len(b[0]) - len(a[0]) }) // one may begin with another
	var pairs []string
	for _, key := range keys {
		pairs = append(pairs, key[:]...)
	}
	return Concealer{strings.NewReplacer(pairs...)}
}

func isKey(name, value string) bool {
	if len(value) < minKey || value[0] == '/' || value[0] == '~' {
		return false
	}
	if _, rest, isURL := strings.Cut(value, "://"); isURL {
		host, _, _ := strings.Cut(rest, "/")
		user, _, hasUser := strings.Cut(host, "@")
		return hasUser && strings.Contains(user, ":")
	}
	named := slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool {
		return slices.Contains([]string{"KEY", "APIKEY", "TOKEN", "SECRET", "PASS", "PAT", "CREDENTIALS"}, word)
	})
	runs := strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.HasSuffix(name, "PASSWORD") ||
		named && slices.ContainsFunc(runs, func(run string) bool { return len(run) >= minRandom && strings.ContainsAny(run, "0123456789") })
}

// Args changes the fields tagged is:"prose", at any depth of what args points to. Paths and names stay.
func (c Concealer) Args(args any) { c.walk(reflect.ValueOf(args).Elem(), false) }

func (c Concealer) walk(v reflect.Value, prose bool) {
	switch kind := v.Kind(); {
	case kind == reflect.String && prose:
		v.SetString(c.Replace(v.String()))
	case kind == reflect.Slice && (prose || v.Type().Elem().Kind() == reflect.Struct):
		for i := range v.Len() {
			c.walk(v.Index(i), prose)
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() {
				c.walk(v.Field(i), field.Tag.Get("is") == "prose")
			}
		}
	}
}
