// Package catalog looks up teams, agents, workflows and skills in the user's, the built-in and the
// project's layer, follows their references, and creates, changes and deletes them.
package catalog

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
)

//go:embed builtin
var builtin embed.FS

// A definition is a file, or a team's folder.
type definition struct {
	format.Definition
	folder *folder
	// replacesBuiltIn marks a project's file that has the name of a built-in, and is used once it is trusted.
	replacesBuiltIn bool
}

func define(f format.Format, layer, file string, data []byte, err error) *definition {
	return &definition{Definition: f.Read(layer, file, data, err)}
}

// A catalog reads each kind of definition once, when it is first needed.
type catalog struct {
	root     string
	kinds    map[string][]*definition
	skills   []teams.Resource
	meter    readBudget
	problems []error // folders that cannot be read
	// describing is set when nothing is going to run, so that a lack of trust is only a warning.
	describing bool
}

func newCatalog(root string) *catalog {
	return &catalog{root: root, kinds: map[string][]*definition{}, meter: readBudget{seen: map[string]bool{}}}
}

// abs turns a Source into a path.
func (c *catalog) abs(source string) string { return disk.Abs(c.root, source) }

func (f folder) definition(layer string) *definition {
	return &definition{Kind: teams.KindTeam, Name: f.name, Layer: layer, Source: f.source, Path: path.Join(f.source, "team.json"), folder: &f}
}

func builtinFiles(dir string) fs.FS {
	files, _ := fs.Sub(builtin, dir) // it only refuses a path that is not clean
	return files
}

// all returns the definitions of a kind, strongest first.
func (c *catalog) all(kind string) []*definition {
	if all, ok := c.kinds[kind]; ok {
		return all
	}
	var all []*definition
	if kind == teams.KindTeam {
		all = c.folders()
	}
	for _, p := range places(c.root) {
		if p.Kind != kind {
			continue
		}
		if p.layer == teams.BuiltIn && kind == teams.KindTeam {
			all = append(all, folder{name: teams.Default, source: teams.BuiltIn, files: builtinFiles("builtin/" + teams.Default)}.definition(teams.BuiltIn))
		}
		all = append(all, c.read(p)...)
	}
	all = c.promoteTrusted(all)
	strongest := shadows{}
	for _, d := range all {
		strongest.mark(&d.Resource)
	}
	c.kinds[kind] = all
	return all
}

// shadows maps a name in lower case to the Source of the first resource that has it.
type shadows map[string]string

func (s shadows) mark(r *teams.Resource) {
	key := strings.ToLower(r.Name)
	r.ShadowedBy = s[key]
	s[key] = cmp.Or(s[key], r.Source)
}

func (c *catalog) read(p place) []*definition {
	files := os.DirFS(c.abs(p.dir))
	switch p.layer {
	case teams.BuiltIn:
		files = builtinFiles(p.dir)
	case teams.Project:
		files = c.projectFiles(p.dir)
	}
	entries, err := fs.ReadDir(files, ".")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.problems = append(c.problems, fmt.Errorf("%s: %w", p.dir, errors.Unwrap(err)))
	}
	var found []*definition
	for _, entry := range entries {
		if !p.Matches(entry.Name()) {
			continue
		}
		file := path.Join(p.dir, entry.Name())
		data, err := format.ReadDefinition(files, entry.Name(), file)
		if errors.Is(err, errTooMuch) {
			c.problems = append(c.problems, err)
			break
		}
		found = append(found, define(p.Format, p.layer, file, data, err))
	}
	return found
}

// find returns the definition that a name stands for, or nil.
func (c *catalog) find(kind, name string) *definition {
	for _, d := range c.all(kind) {
		if strings.EqualFold(d.Name, strings.TrimSpace(name)) || strings.EqualFold(teams.MemberName(d.Name), name) {
			return d
		}
	}
	return nil
}

func (c *catalog) get(kind, name string) (*definition, error) {
	if d := c.find(kind, name); d != nil {
		return d, nil
	}
	return nil, c.missing(kind, name)
}

func (c *catalog) missing(kind, name string) error {
	var names []string
	for _, d := range c.all(kind) {
		if d.ShadowedBy == "" && !d.Disabled {
			names = append(names, d.Name)
		}
	}
	return errors.Join(fmt.Errorf("there is no %s %q; this project has %s", kind, name, strings.Join(names, ", ")), errors.Join(c.problems...))
}
