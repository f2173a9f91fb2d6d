package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A source is the kind of file that a setting comes from.
type source int

const (
	user source = iota
	trusted
	untrusted
)

var errUntrusted = errors.New("is ignored until you run `pimux trust`")

// harmless reports whether a project may give the setting this value without being trusted. A
// setting's project tag names the rule. Without the tag, not even a trusted project may set it.
//
//	any      every value
//	lower    a smaller number, an earlier word of oneof, or false
//	cap      like lower, where zero means no limit
//	raise    true, or a list that keeps every item
//	trusted  no other value
func (s setting) harmless(value reflect.Value) bool {
	switch rule := s.tag.Get("project"); {
	case rule == "any", reflect.DeepEqual(value.Interface(), s.field.Interface()):
		return true
	case rule == "lower":
		return s.rank(value) < s.rank(s.field)
	case rule == "cap":
		return !value.IsZero() && (s.field.IsZero() || s.rank(value) < s.rank(s.field))
	case rule == "raise" && value.Kind() == reflect.Slice:
		return !slices.ContainsFunc(s.field.Interface().([]string), func(item string) bool {
			return !slices.Contains(value.Interface().([]string), item)
		})
	case rule == "raise":
		return value.Bool()
	}
	return false
}

// A Request is what a project's file asks the user to trust.
type Request struct {
	File    string
	Content []byte
	// Settings are those that need trust, each as "name = value".
	Settings []string
}

// Requested reads the project's file, whether it is trusted or not.
func Requested(projectRoot string) (Request, error) {
	r := Request{File: projectFile(projectRoot), Settings: []string{}}
	lines, err := readLines(r.File)
	if err != nil {
		return r, fmt.Errorf("%s: %w", r.File, err)
	}
	r.Content = []byte(strings.Join(lines, ""))
	c, _ := Load("")
	for _, p := range c.apply(r.File, lines, untrusted) {
		if p.Untrusted {
			r.Settings = append(r.Settings, strings.TrimSuffix(p.Message, " "+errUntrusted.Error()))
		}
	}
	return r, nil
}
