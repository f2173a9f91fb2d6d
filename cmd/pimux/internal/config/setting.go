package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/sahilm/fuzzy"
)

// modelsPrefix begins the one table whose keys the user chooses.
const modelsPrefix = "models."

// setting is one field of a Config.
type setting struct {
	name  string // dotted
	tag   reflect.StructTag
	field reflect.Value
}

func settingsOf(prefix string, v reflect.Value) (all []setting) {
	for f, value := range v.Fields() {
		name := prefix + f.Tag.Get("toml")
		if value.Kind() == reflect.Struct {
			all = append(all, settingsOf(name+".", value)...)
		} else if f.IsExported() {
			all = append(all, setting{name, f.Tag, value})
		}
	}
	return all
}

func (c *Config) settings() []setting { return settingsOf("", reflect.ValueOf(c).Elem()) }

func defaults() (c Config) {
	for _, s := range c.settings() {
		value, _ := s.parse(s.tag.Get("default"))
		s.field.Set(value)
	}
	return c
}

func (c *Config) find(name string) (setting, error) {
	if role, ok := strings.CutPrefix(name, modelsPrefix); ok && role != "" {
		model := c.Models[role]
		return setting{name, `project:"any" default:"-"`, reflect.ValueOf(&model).Elem()}, nil
	}
	var names []string
	for _, s := range c.settings() {
		names = append(names, s.name)
		if s.name == name {
			return s, nil
		}
	}
	if near := fuzzy.Find(name[strings.LastIndexByte(name, '.')+1:], names); len(near) > 0 {
		return setting{}, fmt.Errorf("unknown setting %q; did you mean %s?", name, near[0].Str)
	}
	return setting{}, fmt.Errorf("unknown setting %q; `pimux config` lists them", name)
}

// parse reads text as the setting's type.
func (s setting) parse(text string) (reflect.Value, error) {
	var value any
	var err error
	var want string
	text = strings.TrimSpace(text)
	switch s.field.Interface().(type) {
	case time.Duration:
		value, err = time.ParseDuration(text)
		want = `a duration such as "30s" or "5m"`
	case int:
		value, err = strconv.Atoi(text)
		want = "a whole number"
	case float64:
		value, err = strconv.ParseFloat(text, 64)
		want = "a number"
	case []string:
		value, err = parseList(text)
		want = `a list such as ["a", "b"]`
	case map[string]string:
		value = map[string]string{}
	case bool:
		value, err = strconv.ParseBool(text)
		want = "true or false"
	default:
		value = text
	}
	if err != nil {
		return reflect.Value{}, fmt.Errorf("%s must be %s, not %q", s.name, want, text)
	}
	return reflect.ValueOf(value), nil
}

// parseList reads a TOML list of strings. Other text is a list of one.
func parseList(text string) ([]string, error) {
	list := struct{ Items []string }{[]string{}}
	var err error
	if strings.HasPrefix(text, "[") {
		_, err = toml.Decode("items = "+text, &list)
	} else if text != "" {
		list.Items = []string{text}
	}
	return list.Items, err
}

// check reads text as a value that the setting may have.
func (s setting) check(text string) (reflect.Value, error) {
	if words := strings.Fields(s.tag.Get("oneof")); len(words) > 0 {
		text = strings.ToLower(strings.TrimSpace(text))
		if !slices.Contains(words, text) {
			return reflect.Value{}, fmt.Errorf("%s must be one of %s, not %q", s.name, strings.Join(words, ", "), text)
		}
	}
	value, err := s.parse(text)
	if err != nil {
		return value, err
	}
	switch list, _ := value.Interface().([]string); {
	case value.Kind() == reflect.Map:
		return value, fmt.Errorf("%s is a table: set %[1]s.NAME", s.name)
	case value.Kind() == reflect.String && value.Len() == 0 && s.tag.Get("default") != "":
		return value, errors.New(s.name + " must not be empty")
	case slices.Contains(list, ""):
		return value, errors.New(s.name + " must not have an empty item")
	case s.name == "metrics.listen":
		_, err = listenAddress(value.String())
		return value, err
	case s.name == "worktree.seed" && slices.ContainsFunc(list, func(path string) bool { return !filepath.IsLocal(path) || filepath.Clean(path) == "." }):
		return value, fmt.Errorf("%s must name paths inside the project, not %s", s.name, text)
	}
	if s.tag.Get("max") != "" {
		least, _ := s.parse(s.tag.Get("min"))
		most, _ := s.parse(s.tag.Get("max"))
		if within := s.rank(least) <= s.rank(value) && s.rank(value) <= s.rank(most); !within {
			return value, fmt.Errorf("%s must be from %s to %s, not %s", s.name, s.tag.Get("min"), s.tag.Get("max"), text)
		}
	}
	return value, nil
}

// rank puts the values of a number, a duration, a switch or a choice of words in order.
func (s setting) rank(value reflect.Value) float64 {
	switch {
	case value.CanInt():
		return float64(value.Int())
	case value.CanFloat():
		return value.Float()
	case value.Kind() == reflect.String:
		return float64(slices.Index(strings.Fields(s.tag.Get("oneof")), value.String()))
	case value.Bool():
		return 1
	}
	return 0
}

// plain returns a value as files and JSON hold it.
func plain(value reflect.Value) any {
	switch v := value.Interface().(type) {
	case time.Duration:
		return v.String()
	case map[string]string:
		table := map[string]any{}
		for key, text := range v {
			table[key] = text
		}
		return table
	}
	return value.Interface()
}
