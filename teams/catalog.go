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
	// Members and Workflow are a team's, and Steps a workflow's.
	Members  []Member `json:"members,omitempty"`
	Workflow string   `json:"workflow,omitempty"`
	Steps    []Step   `json:"steps,omitempty"`
	// Text is the content of the file. Only Get sets it.
	Text string `json:"text,omitempty"`
	// Error has a line for each problem that keeps the resource from being used.
	Error    string   `json:"error,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// A definition is a resource as its own file has it, before its references are followed.
type definition struct {
	Resource
	file string // as messages name it
	text string
	doc  *document
	err  error

	folder *folder
	team   Team
	roles  []role

	agent agent

	flow workflow
}

// A format is a kind of file.
type format struct {
	kind, suffix string
	parse        func(*definition)
}

// A place is a folder of files in one format. A relative dir is in the project, or built in.
type place struct {
	layer, dir string
	format
}

func agentFormat() format     { return format{KindAgent, ".md", parseCrewAgent} }
func messengerFormat() format { return format{KindAgent, ".md", parseMessengerAgent} }
func teamFormat() format      { return format{KindTeam, ".team.md", parseCrewTeam} }
func profileFormat() format   { return format{KindTeam, ".json", parseProfile} }
func workflowFormat() format  { return format{KindWorkflow, ".workflow.md", parseWorkflow} }
func scriptFormat() format {
	return format{KindWorkflow, ".dwf.ts", func(d *definition) { d.Script = true }}
}

const messengerDir = ".pi/messenger"

func home() string { return cmp.Or(os.Getenv("HOME"), "/nonexistent") }

// userDir is where pi-crew keeps the user's files, whatever folder Pi itself is told to use.
func userDir() string { return filepath.Join(cmp.Or(os.Getenv("PI_CREW_HOME"), home()), ".pi/agent") }

// crewDir is where pi-crew keeps a project's files.
func crewDir(root string) string {
	if info, err := os.Stat(filepath.Join(root, ".crew")); err == nil && info.IsDir() {
		return ".crew"
	}
	return teamsDir
}

// places lists where definitions are, strongest first. As in pi-crew, a project's files add names
// and replace none, so a cloned repository cannot change what "reviewer" means.
func places(root string) []place {
	var all []place
	layer := func(name, dir string) {
		all = append(all, place{name, path.Join(dir, "agents"), agentFormat()}, place{name, path.Join(dir, "teams"), teamFormat()},
			place{name, path.Join(dir, "workflows"), workflowFormat()}, place{name, path.Join(dir, "workflows"), scriptFormat()})
	}
	messenger := cmp.Or(os.Getenv("PI_MESSENGER_DIR"), filepath.Join(home(), ".pi/agent/messenger"))
	layer(User, userDir())
	all = append(all, place{User, cmp.Or(os.Getenv("PI_MESSENGER_TEAM_PROFILE_DIR"), filepath.Join(messenger, "team-profiles")), profileFormat()})
	layer(BuiltIn, "builtin")
	all = append(all, place{Project, ".pi/agents", agentFormat()})
	layer(Project, crewDir(root))
	return append(all, place{Project, messengerDir + "/crew/agents", messengerFormat()}, place{Project, ".agents", agentFormat()},
		place{User, filepath.Join(userDir(), "extensions/subagent/agents"), agentFormat()})
}

// A catalog reads each kind of definition once, when it is first needed.
type catalog struct {
	root     string
	kinds    map[string][]*definition
	skills   []Resource
	problems []error // folders that cannot be read
}

func newCatalog(root string) *catalog { return &catalog{root: root, kinds: map[string][]*definition{}} }

// abs turns a Source into a path.
func (c *catalog) abs(source string) string {
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(c.root, source)
}

func (c *catalog) folders() []*definition {
	found, err := folders(c.root)
	if err != nil {
		c.problems = append(c.problems, err)
	}
	var all []*definition
	for _, f := range found {
		all = append(all, f.definition(Project))
	}
	return all
}

func (f folder) definition(layer string) *definition {
	return &definition{Resource: Resource{Kind: KindTeam, Name: f.name, Layer: layer, Source: f.source}, file: path.Join(f.source, "team.json"), folder: &f}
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
			all = append(all, folder{Default, BuiltIn, builtinFiles("builtin/" + Default)}.definition(BuiltIn))
		}
		all = append(all, c.read(p)...)
	}
	strongest := map[string]string{}
	for _, d := range all {
		key := strings.ToLower(d.Name)
		d.ShadowedBy, strongest[key] = strongest[key], cmp.Or(strongest[key], d.Source)
	}
	c.kinds[kind] = all
	return all
}

func (c *catalog) read(p place) []*definition {
	files := os.DirFS(c.abs(p.dir))
	if p.layer == BuiltIn {
		files = builtinFiles(p.dir)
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
		found = append(found, p.define(p.layer, file, data, err))
	}
	return found
}

func (f format) holds(name string) bool {
	name = strings.ToLower(path.Base(name))
	return strings.HasSuffix(name, f.suffix) && name[0] != '.' && name != "readme.md" &&
		(f.kind != KindAgent || !teamFormat().holds(name) && !workflowFormat().holds(name))
}

// define parses a file. One that is broken keeps its name, so that using it gives its error and
// not, in silence, a weaker definition.
func (f format) define(layer, file string, data []byte, err error) *definition {
	base := path.Base(file)
	d := &definition{file: file, text: string(data), err: err,
		Resource: Resource{Kind: f.kind, Name: base[:max(0, len(base)-len(f.suffix))], Layer: layer, Source: file}}
	if layer == BuiltIn {
		d.Source = BuiltIn
	}
	if err == nil {
		f.parse(d)
	}
	return d
}

// parseSettings reads what all Markdown definitions share, and lets rest read what is left.
func (d *definition) parseSettings(rest func(*document)) {
	if d.doc, d.err = parseDocument(d.file, []byte(d.text), true); d.err != nil {
		return
	}
	d.Name, d.Description = cmp.Or(d.doc.word("name"), d.Name), d.doc.prose("description")
	rest(d.doc)
	if slug(d.Name) == "" {
		d.doc.problems = append(d.doc.problems, problem(d.file, d.doc.line("name"), "the name %q has no letter or digit", d.Name))
	}
	d.Warnings, d.err = d.doc.unused(), errors.Join(d.doc.problems...)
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
