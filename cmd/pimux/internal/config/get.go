package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimux/keymap"
)

// Tree returns every effective setting and binding, nested as in config.toml and ready to encode as TOML or JSON.
func (c Config) Tree() map[string]any {
	tree := map[string]any{}
	put := func(path []string, value any) {
		table := tree
		for _, name := range path[:len(path)-1] {
			if table[name] == nil {
				table[name] = map[string]any{}
			}
			table = table[name].(map[string]any)
		}
		table[path[len(path)-1]] = value
	}
	for _, s := range c.settings() {
		put(strings.Split(s.name, "."), plain(s.field))
	}
	keys := c.Keymap()
	for _, mode := range keys.Modes() {
		for _, b := range keys.Bindings(mode) {
			for _, key := range b.Keys {
				// The prefix key's own bindings follow keys.prefix, and would clash with it if they were read back.
				if key != keys.Prefix() || mode != "pane" && mode != "prefix" {
					put(bindingPath(mode, key), b.Action)
				}
			}
		}
	}
	return tree
}

func bindingPath(mode, key string) []string {
	if mode == "prefix" {
		mode = afterPrefix
	}
	return []string{"keys", mode, key}
}

// split returns the path of a dotted key as Tree spells it.
func split(dotted string) ([]string, error) {
	if mode, key, ok := binding(strings.SplitN(dotted, ".", 3)); ok {
		if len(key) > 2 {
			key = strings.Trim(key, `"`)
		}
		key, err := keymap.Canonical(key)
		return bindingPath(mode, key), err
	}
	return strings.SplitN(strings.ToLower(dotted), ".", 2), nil
}

// Get returns the value of a dotted key, or the table under it.
func (c Config) Get(dotted string) (any, error) {
	path, err := split(dotted)
	if err != nil {
		return nil, err
	}
	if mode, key, ok := binding(path); ok {
		keys := c.Keymap()
		if !slices.Contains(keys.Modes(), mode) {
			return nil, fmt.Errorf("unknown mode %q; there are %s", mode, strings.Join(keys.Modes(), ", "))
		}
		return cmp.Or(keys.Lookup(mode, key), keymap.Unbound), nil
	}
	var value any = c.Tree()
	for _, name := range path {
		table, _ := value.(map[string]any)
		value = table[name]
		if value == nil {
			_, err := c.find(nameOf(path))
			return nil, cmp.Or(err, fmt.Errorf("%s is not set", nameOf(path)))
		}
	}
	return value, nil
}
