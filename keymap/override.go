package keymap

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Unbound is the action that takes a key's default binding away.
const Unbound = "none"

// Overrides are a user's changes to the defaults.
type Overrides struct {
	Prefix string                       // "" keeps DefaultPrefix
	Modes  map[string]map[string]string // mode, then key, to action
}

// Problem is an override that was ignored. Mode is empty when it is the prefix, and Key when it is a whole mode.
type Problem struct {
	Mode, Key string
	Err       error
}

// New returns the defaults with every sound override applied. Keys may be bound to the given commands.
func New(o Overrides, commands []string) (*Map, []Problem) {
	var problems []Problem
	prefix := DefaultPrefix
	if o.Prefix != "" {
		if key, err := Canonical(o.Prefix); err != nil {
			problems = append(problems, Problem{Err: err})
		} else {
			prefix = key
		}
	}
	m := withPrefix(prefix)
	for _, name := range slices.Sorted(maps.Keys(o.Modes)) {
		md := m.mode(name)
		if md.name == "" {
			err := fmt.Errorf("unknown mode %q; there are %s", name, strings.Join(m.Modes(), ", "))
			problems = append(problems, Problem{Mode: name, Err: err})
			continue
		}
		taken := map[string]string{}
		if name == "pane" {
			taken[prefix] = "the prefix"
		}
		for _, written := range slices.Sorted(maps.Keys(o.Modes[name])) {
			key, err := Canonical(written)
			if err == nil && taken[key] != "" {
				err = fmt.Errorf("key %q clashes with %s", written, taken[key])
			}
			if err == nil {
				err = md.bind(key, strings.TrimSpace(o.Modes[name][written]), commands)
			}
			if err != nil {
				problems = append(problems, Problem{Mode: name, Key: written, Err: err})
				continue
			}
			taken[key] = fmt.Sprintf("%q, the same key", written)
		}
	}
	return m, problems
}

// bind puts key first among the action's keys, so that hints show the user's choice.
func (md *mode) bind(key, action string, commands []string) error {
	if action == Unbound {
		md.unbind(key)
		return nil
	}
	i := slices.IndexFunc(md.Bind, func(b Binding) bool { return b.Action == action })
	if i < 0 {
		line, ok := Command(action)
		if !ok {
			var names []string
			for _, b := range md.Bind {
				names = append(names, b.Action)
			}
			return fmt.Errorf("unknown action %q; this mode has %s and %s", action, strings.Join(names, ", "), Unbound)
		}
		if !slices.ContainsFunc(commands, func(name string) bool { return strings.HasPrefix(line+" ", name+" ") }) {
			return fmt.Errorf("unknown command %q", line)
		}
		i = len(md.Bind)
		md.Bind = append(md.Bind, Binding{Action: action, Label: line, Help: "Run " + action})
	}
	md.unbind(key)
	md.Bind[i].Keys = slices.Insert(md.Bind[i].Keys, 0, key)
	return nil
}
