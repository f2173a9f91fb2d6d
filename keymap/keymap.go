// Package keymap binds keys to actions, mode by mode. Hints, help and the palette all read their text from it.
//
// Each file in defaults/ is one mode. In its keys, the name "prefix" stands for the prefix key.
package keymap

import (
	"embed"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// DefaultPrefix is the prefix key unless the user sets another.
const DefaultPrefix = "ctrl+b"

//go:embed defaults/*.toml
var defaults embed.FS

// Binding is an action of one mode and the keys that run it.
type Binding struct {
	Action string // a name, or a colon and a command line
	Label  string // a word or two for the hint row
	Help   string // one sentence
	Keys   []string
	Hint   bool // whether the hint row shows it
}

type mode struct {
	name  string
	Title string
	Bind  []Binding
}

// Map is the bindings of every mode. It never changes once made.
type Map struct {
	prefix string
	modes  []*mode
}

// Default returns the bindings that pimux ships with.
func Default() *Map { return withPrefix(DefaultPrefix) }

func withPrefix(prefix string) *Map {
	m := &Map{prefix: prefix}
	files, _ := defaults.ReadDir("defaults")
	for _, file := range files {
		md := &mode{name: strings.TrimSuffix(file.Name(), ".toml")}
		if _, err := toml.DecodeFS(defaults, "defaults/"+file.Name(), md); err != nil {
			panic(file.Name() + ": " + err.Error()) // the file is embedded
		}
		if i := md.find("prefix"); i >= 0 {
			md.unbind(prefix)
			keys := md.Bind[i].Keys
			keys[slices.Index(keys, "prefix")] = prefix
		}
		m.modes = append(m.modes, md)
	}
	return m
}

// find returns the index of the binding that has key, or -1.
func (md *mode) find(key string) int {
	return slices.IndexFunc(md.Bind, func(b Binding) bool { return slices.Contains(b.Keys, key) })
}

func (md *mode) unbind(key string) {
	if i := md.find(key); i >= 0 {
		md.Bind[i].Keys = slices.DeleteFunc(md.Bind[i].Keys, func(k string) bool { return k == key })
	}
}

// mode returns the named mode, or an empty one.
func (m *Map) mode(name string) *mode {
	for _, md := range m.modes {
		if md.name == name {
			return md
		}
	}
	return &mode{}
}

// Prefix returns the prefix key.
func (m *Map) Prefix() string { return m.prefix }

// Modes lists the names of the modes in alphabetical order.
func (m *Map) Modes() []string {
	names := make([]string, len(m.modes))
	for i, md := range m.modes {
		names[i] = md.name
	}
	return names
}

// Title returns the heading of a mode in help.
func (m *Map) Title(mode string) string { return m.mode(mode).Title }

// Bindings returns a mode's actions in the order of its file, also those with no key. The caller must not change them.
func (m *Map) Bindings(mode string) []Binding { return m.mode(mode).Bind }

// Lookup returns the action of a canonical key, or "".
func (m *Map) Lookup(mode, key string) (action string) {
	md := m.mode(mode)
	if i := md.find(key); i >= 0 {
		return md.Bind[i].Action
	}
	return ""
}

// Key returns the key to show for an action, or "" if it has none.
func (m *Map) Key(mode, action string) string {
	for _, b := range m.Bindings(mode) {
		if b.Action == action && len(b.Keys) > 0 {
			return b.Keys[0]
		}
	}
	return ""
}

// Command returns the command line of an action such as ":cancel".
func Command(action string) (line string, ok bool) { return strings.CutPrefix(action, ":") }
