package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sahilm/fuzzy"
)

// setting is one field of a Config.
type setting struct {
	name  string // dotted
	tag   reflect.StructTag
	field reflect.Value
}

func settingsOf(prefix string, v reflect.Value) (all []setting) {
	for f, value := range v.Fields() {
		if name := prefix + f.Tag.Get("toml"); value.Kind() == reflect.Struct {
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
	var names []string
	for _, s := range c.settings() {
		if names = append(names, s.name); s.name == name {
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
	switch text = strings.TrimSpace(text); s.field.Interface().(type) {
	case time.Duration:
		value, err = time.ParseDuration(text)
		want = `a duration such as "30s" or "5m"`
	case int:
		value, err = strconv.Atoi(text)
		want = "a whole number"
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

// check reads text as a value that the setting may have.
func (s setting) check(text string) (reflect.Value, error) {
	if words := strings.Fields(s.tag.Get("oneof")); len(words) > 0 {
		if text = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(words, text) {
			return reflect.Value{}, fmt.Errorf("%s must be one of %s, not %q", s.name, strings.Join(words, ", "), text)
		}
	}
	value, err := s.parse(text)
	if err != nil {
		return value, err
	}
	if value.Kind() == reflect.String && value.Len() == 0 {
		return value, errors.New(s.name + " must not be empty")
	}
	if s.tag.Get("max") != "" {
		least, _ := s.parse(s.tag.Get("min"))
		most, _ := s.parse(s.tag.Get("max"))
		if value.Int() < least.Int() || value.Int() > most.Int() {
			return value, fmt.Errorf("%s must be from %s to %s, not %s", s.name, s.tag.Get("min"), s.tag.Get("max"), text)
		}
	}
	return value, nil
}

// plain returns a value as files and JSON hold it.
func plain(value reflect.Value) any {
	if d, ok := value.Interface().(time.Duration); ok {
		return d.String()
	}
	return value.Interface()
}
