package themes

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/gdamore/tcell/v2"
)

const (
	maxFile = 64 << 10
	// maxNesting bounds the dots and braces in a file, since the TOML parser is quadratic in the depth of a key.
	maxNesting = 1000
)

//go:embed builtin/*.toml
var builtin embed.FS

// file is a theme as written. Whatever it leaves out comes from the built-in theme that it extends.
type file struct {
	Extends string
	Palette map[string]string
	Roles   map[string]string
}

// Default returns the theme that follows the terminal's own colours.
func Default() *Theme {
	t, err := load("default", "")
	if err != nil {
		panic(err) // the file is embedded
	}
	return t
}

// Load returns the named theme, looking in userDir before the built-in ones. With an error it returns Default.
// A terminal of 16 colours gets the theme's roles in its own palette, and NO_COLOR leaves only attributes.
func Load(name, userDir string) (*Theme, error) {
	t, err := load(name, userDir)
	if err != nil {
		return Default(), err
	}
	return t, nil
}

// Names lists the built-in themes and those in userDir.
func Names(userDir string) []string {
	entries, _ := builtin.ReadDir("builtin")
	own, _ := os.ReadDir(userDir)
	var names []string
	for _, e := range append(entries, own...) {
		if name, ok := strings.CutSuffix(e.Name(), ".toml"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func load(name, userDir string) (*Theme, error) {
	names := Names(userDir)
	i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	if i < 0 {
		return nil, fmt.Errorf("no theme named %q; there are %s", name, strings.Join(names, ", "))
	}
	name = names[i]
	path := filepath.Join(userDir, name+".toml")
	text, err := readFile(path)
	if userDir == "" || errors.Is(err, fs.ErrNotExist) {
		text, err = builtin.ReadFile("builtin/" + name + ".toml")
	}
	if err != nil {
		return nil, err
	}
	f, err := parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t := &Theme{Name: name}
	if key, err := f.fill(t); err != nil {
		return nil, fmt.Errorf("%s:%d: %s: %w", path, lineOf(string(text), key), key, err)
	}
	if Depth() == 16 {
		plain, _ := parse("")
		maps.Copy(f.Palette, plain.Palette)
		f.Roles["selection"] = plain.Roles["selection"]
		_, err = f.fill(t)
	}
	if os.Getenv("NO_COLOR") != "" {
		t.dropColor()
	}
	return t, err
}

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile) {
		return nil, fmt.Errorf("%s: a theme must be a regular file of at most %d KiB", path, maxFile>>10)
	}
	return os.ReadFile(path)
}

// parse reads a theme file and lays it over the ones it extends.
func parse(text string) (file, error) {
	var f file
	if strings.Count(text, ".")+strings.Count(text, "{") > maxNesting {
		return f, fmt.Errorf("a theme may have at most %d dots and braces", maxNesting)
	}
	meta, err := toml.Decode(text, &f)
	if err != nil {
		return f, err
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return f, fmt.Errorf("unknown key %s; a theme has extends, [palette] and [roles]", unknown[0])
	}
	var whole file
	for _, name := range []string{"default", cmp.Or(f.Extends, "default")} {
		if _, err := toml.DecodeFS(builtin, "builtin/"+name+".toml", &whole); err != nil {
			return f, fmt.Errorf("extends: no built-in theme named %q", name)
		}
	}
	maps.Copy(whole.Palette, f.Palette)
	maps.Copy(whole.Roles, f.Roles)
	return whole, nil
}

// fill sets the roles of t. With an error it returns the key at fault.
func (f file) fill(t *Theme) (key string, err error) {
	palette := map[string]tcell.Color{}
	for _, name := range slices.Sorted(maps.Keys(f.Palette)) {
		if palette[strings.ToLower(name)], err = parseColor(strings.ToLower(f.Palette[name])); err != nil {
			return name, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Roles)) {
		role := reflect.ValueOf(t).Elem().FieldByNameFunc(func(field string) bool {
			return field != "Name" && strings.EqualFold(field, strings.ReplaceAll(name, "_", ""))
		})
		if !role.IsValid() {
			return name, errors.New("no such role")
		}
		style, err := parseStyle(f.Roles[name], palette)
		if err != nil {
			return name, err
		}
		role.Set(reflect.ValueOf(style))
	}
	return "", nil
}

func (t *Theme) roles() (all []*tcell.Style) {
	for _, field := range reflect.ValueOf(t).Elem().Fields() {
		if style, ok := field.Addr().Interface().(*tcell.Style); ok {
			all = append(all, style)
		}
	}
	return all
}

func (t *Theme) dropColor() {
	for _, style := range t.roles() {
		*style = style.Foreground(tcell.ColorDefault).Background(tcell.ColorDefault)
	}
	t.Selection = t.Selection.Reverse(true)
	t.Attention = t.Attention.Bold(true).Underline(true)
	t.Accent = t.Accent.Bold(true)
}

func lineOf(text, key string) int {
	return 1 + slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool {
		name, _, _ := strings.Cut(line, "=")
		return strings.Trim(name, " \t\"'") == key
	})
}
