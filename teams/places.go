package teams

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
)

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
func memberFormat() format    { return format{KindMember, ".md", parseFolderMember} }
func scriptFormat() format {
	return format{KindWorkflow, ".dwf.ts", func(d *definition) { d.Script = true }}
}

const messengerDir = ".pi/messenger"

func home() string { return envDir("HOME", "/nonexistent") }

// envDir reads a folder of the user's from the environment. It ignores a relative one, whose files a
// repository could supply as the user's own.
func envDir(name, otherwise string) string {
	if dir := os.Getenv(name); filepath.IsAbs(dir) {
		return dir
	}
	return otherwise
}

// userDir is where pi-crew keeps the user's files, whatever folder Pi itself is told to use.
func userDir() string { return filepath.Join(envDir("PI_CREW_HOME", home()), ".pi/agent") }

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
	messenger := envDir("PI_MESSENGER_DIR", filepath.Join(home(), ".pi/agent/messenger"))
	layer(User, userDir())
	all = append(all, place{User, envDir("PI_MESSENGER_TEAM_PROFILE_DIR", filepath.Join(messenger, "team-profiles")), profileFormat()})
	layer(BuiltIn, "builtin")
	all = append(all, place{Project, ".pi/agents", agentFormat()})
	layer(Project, crewDir(root))
	return append(all, place{Project, messengerDir + "/crew/agents", messengerFormat()}, place{Project, ".agents", agentFormat()},
		place{User, filepath.Join(userDir(), "extensions/subagent/agents"), agentFormat()})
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
	d := &definition{format: f, file: file, text: string(data), err: err,
		Kind: f.kind, Name: base[:max(0, len(base)-len(f.suffix))], Layer: layer, Source: file}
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
	d.Name = cmp.Or(d.doc.word("name"), d.Name)
	d.Description = d.doc.prose("description")
	rest(d.doc)
	if slug(d.Name) == "" {
		d.doc.problems = append(d.doc.problems, problem(d.file, d.doc.line("name"), "the name %q has no letter or digit", d.Name))
	}
	d.Warnings = d.doc.unused()
	d.err = errors.Join(d.doc.problems...)
}
