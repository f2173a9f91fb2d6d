package teams

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed builtin
var builtin embed.FS

// BuiltIn is the Source of the teams that come with pimux.
const BuiltIn = "built-in"

const teamsDir = ".pi/teams"

// A folder is where one team's files are.
type folder struct {
	name, source string
	files        fs.FS
}

// folders finds the project's teams, and the built-in ones that they do not replace.
func folders(root string) ([]folder, error) {
	entries, err := os.ReadDir(filepath.Join(root, teamsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []folder
	for _, entry := range entries {
		f := folder{entry.Name(), path.Join(teamsDir, entry.Name()), os.DirFS(filepath.Join(root, teamsDir, entry.Name()))}
		// A folder with members alone is listed too, so that the error says what it lacks.
		if slices.ContainsFunc([]string{"team.json", "members"}, func(name string) bool {
			_, err := fs.Stat(f.files, name)
			return err == nil
		}) {
			found = append(found, f)
		}
	}
	if !slices.ContainsFunc(found, func(f folder) bool { return strings.EqualFold(f.name, Default) }) {
		files, err := fs.Sub(builtin, "builtin/"+Default)
		if err != nil {
			return nil, err
		}
		found = append(found, folder{Default, BuiltIn, files})
	}
	return found, nil
}

// Load reads a team's files as they are now. An empty name means Default.
func Load(root, name string) (*Team, error) {
	if name = strings.TrimSpace(name); name == "" {
		name = Default
	}
	all, err := folders(root)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, f := range all {
		if strings.EqualFold(f.name, name) {
			return f.load()
		}
		names = append(names, f.name)
	}
	return nil, fmt.Errorf("there is no team %q; this project has %s (teams are defined in %s/<team>/)", name, strings.Join(names, ", "), teamsDir)
}

// List reads every team. A broken one is listed with its error.
func List(root string) ([]Entry, error) {
	all, err := folders(root)
	var entries []Entry
	for _, f := range all {
		if team, err := f.load(); err != nil {
			entries = append(entries, Entry{Team{Name: f.name, Source: f.source, Members: []Member{}}, err.Error()})
		} else {
			entries = append(entries, Entry{Team: *team})
		}
	}
	return entries, err
}

func (f folder) load() (*Team, error) {
	if err := CheckName("team", f.name); err != nil {
		return nil, fmt.Errorf("%s: %w", f.source, err)
	}
	team := &Team{Name: f.name, Source: f.source}
	problems := []error{f.loadSettings(team)}
	entries, err := fs.ReadDir(f.files, "members")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", f.source, err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		base := strings.ToLower(entry.Name())
		if path.Ext(base) != ".md" || base[0] == '.' || base == "readme.md" {
			continue
		}
		name := path.Join(f.source, "members", entry.Name())
		data, err := readFile(f.files, "members/"+entry.Name(), name)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		m, warnings, err := parseMember(name, data)
		if other := files[strings.ToLower(m.Name)]; err == nil && other != "" {
			err = fmt.Errorf("%s: %s defines the member %s too", name, other, m.Name)
		}
		files[strings.ToLower(m.Name)] = name
		team.Members, team.Warnings, problems = append(team.Members, m), append(team.Warnings, warnings...), append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	if len(team.Members) == 0 {
		return nil, fmt.Errorf("%s has no members: add members/<name>.md", f.source)
	}
	return team, nil
}

func (f folder) loadSettings(team *Team) error {
	name := path.Join(f.source, "team.json")
	data, err := readFile(f.files, "team.json", name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing; {} is enough", name)
	} else if err != nil {
		return err
	}
	var settings struct {
		Description string       `json:"description"`
		Assignments []Assignment `json:"assignments"`
	}
	if err := DecodeJSON(name, data, &settings, false); err != nil {
		return err
	}
	team.Description, team.Assignments = settings.Description, settings.Assignments
	return nil
}
