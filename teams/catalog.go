package teams

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

//go:embed builtin
var builtin embed.FS

// The layers that definitions come from. BuiltIn is also the Source of what comes with pimux.
const (
	BuiltIn = "built-in"
	User    = "user"
	Project = "project"
)

// The kinds of resources. A member belongs to one team's folder, and an agent serves any team.
const (
	KindTeam     = "team"
	KindWorkflow = "workflow"
	KindAgent    = "agent"
	KindMember   = "member"
	KindSkill    = "skill"
)

// A Resource is one definition in one layer.
type Resource struct {
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Layer       string `json:"layer"`
	// Source is a path, relative for the project's files, or "built-in".
	Source string `json:"source"`
	// ShadowedBy is the Source of the resource that is used in place of this one.
	ShadowedBy string `json:"shadowed_by,omitempty"`
	Disabled   bool   `json:"disabled,omitempty"`
	// Script marks a workflow that is a .dwf.ts file.
	Script bool  `json:"script,omitempty"`
	Hints  Hints `json:"hints,omitzero"`
	// Members, Assignments and Workflow are a team's, and Steps a workflow's.
	Assignments []Assignment `json:"assignments,omitempty"`
	Members     []Member     `json:"members,omitempty"`
	Workflow    string       `json:"workflow,omitempty"`
	Steps       []Step       `json:"steps,omitempty"`
	// Shadows has the sources that this one hides, and Text its file's content. Only Get sets them.
	Shadows []string `json:"shadows,omitempty"`
	Text    string   `json:"text,omitempty"`
	// Error has a line for each problem that keeps the resource from being used.
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A definition is a resource as its own file has it, before its references are followed.
type definition struct {
	Resource
	format format
	file   string // as messages name it
	text   string
	doc    *document
	err    error

	folder *folder
	team   Team
	roles  []role

	agent agent

	flow workflow
}

// A catalog reads each kind of definition once, when it is first needed.
type catalog struct {
	root     string
	kinds    map[string][]*definition
	skills   []Resource
	meter    meter
	problems []error // folders that cannot be read
}

func newCatalog(root string) *catalog {
	return &catalog{root: root, kinds: map[string][]*definition{}, meter: meter{seen: map[string]bool{}}}
}

// abs turns a Source into a path.
func (c *catalog) abs(source string) string {
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(c.root, source)
}

func (f folder) definition(layer string) *definition {
	return &definition{Kind: KindTeam, Name: f.name, Layer: layer, Source: f.source, file: path.Join(f.source, "team.json"), folder: &f}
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
	if kind == KindTeam {
		all = c.folders()
	}
	for _, p := range places(c.root) {
		if p.kind != kind {
			continue
		}
		if p.layer == BuiltIn && kind == KindTeam {
			all = append(all, folder{name: Default, source: BuiltIn, files: builtinFiles("builtin/" + Default)}.definition(BuiltIn))
		}
		all = append(all, c.read(p)...)
	}
	strongest := shadows{}
	for _, d := range all {
		strongest.mark(&d.Resource)
	}
	c.kinds[kind] = all
	return all
}

// shadows maps a name in lower case to the Source of the first resource that has it.
type shadows map[string]string

func (s shadows) mark(r *Resource) {
	key := strings.ToLower(r.Name)
	r.ShadowedBy = s[key]
	s[key] = cmp.Or(s[key], r.Source)
}

func (c *catalog) read(p place) []*definition {
	files := os.DirFS(c.abs(p.dir))
	switch p.layer {
	case BuiltIn:
		files = builtinFiles(p.dir)
	case Project:
		files = c.projectFiles(p.dir)
	}
	entries, err := fs.ReadDir(files, ".")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.problems = append(c.problems, fmt.Errorf("%s: %w", p.dir, errors.Unwrap(err)))
	}
	var found []*definition
	for _, entry := range entries {
		if !p.holds(entry.Name()) {
			continue
		}
		file := path.Join(p.dir, entry.Name())
		data, err := readFile(files, entry.Name(), file)
		if errors.Is(err, errTooMuch) {
			c.problems = append(c.problems, err)
			break
		}
		found = append(found, p.define(p.layer, file, data, err))
	}
	return found
}

// find returns the definition that a name stands for, or nil.
func (c *catalog) find(kind, name string) *definition {
	for _, d := range c.all(kind) {
		if strings.EqualFold(d.Name, strings.TrimSpace(name)) || strings.EqualFold(memberName(d.Name), name) {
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
