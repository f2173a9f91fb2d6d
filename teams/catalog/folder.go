package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/limit"
)

// A folder holds a team in the form of pi-teams.
type folder struct {
	name, source string
	files        fs.FS
	// draft, if not nil, is read in place of team.json.
	draft []byte
}

func isTeamFolder(files fs.FS) bool {
	// A folder with members alone counts too, so that the error says what it lacks.
	return slices.ContainsFunc([]string{"team.json", "members"}, func(name string) bool {
		_, err := fs.Stat(files, name)
		return err == nil || errors.Is(err, errLeaves) || errors.Is(err, errTooMuch)
	})
}

// folders finds the project's team folders.
func (c *catalog) folders() []*definition {
	entries, err := os.ReadDir(c.abs(disk.TeamsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.problems = append(c.problems, err)
	}
	var found []*definition
	for _, entry := range entries {
		dir := path.Join(disk.TeamsDir, entry.Name())
		if f := (folder{name: entry.Name(), source: dir, files: c.projectFiles(dir)}); isTeamFolder(f.files) {
			found = append(found, f.definition(teams.Project))
		}
	}
	return found
}

func (c *catalog) loadFolder(d *definition) (*teams.Team, error) {
	f := d.folder
	if err := teams.CheckName("team", f.name); err != nil {
		return nil, fmt.Errorf("%s: %w", f.source, err)
	}
	team := &teams.Team{Name: f.name, Source: f.source, Warnings: slices.Clone(d.Warnings)}
	problems := []error{f.loadSettings(team)}
	entries, err := fs.ReadDir(f.files, "members")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", f.source, err)
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !format.FolderMember().Matches(e.Name()) })
	if len(entries) > limit.Members {
		return nil, fmt.Errorf("%s has %d members; the limit is %d", f.source, len(entries), limit.Members)
	}
	files := map[string]string{}
	for _, entry := range entries {
		name := path.Join(f.source, "members", entry.Name())
		data, err := format.ReadDefinition(f.files, "members/"+entry.Name(), name)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		m, err := c.ownMember(define(format.FolderMember(), d.Layer, name, data, nil))
		if other := files[strings.ToLower(m.Name)]; err == nil && other != "" {
			err = fmt.Errorf("%s: %s defines the member %s too", name, other, m.Name)
		}
		files[strings.ToLower(m.Name)] = name
		team.Members = append(team.Members, m)
		team.Warnings = append(team.Warnings, m.Warnings...)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	if len(team.Members) == 0 {
		return nil, fmt.Errorf("%s has no members: add members/<name>.md", f.source)
	}
	if d.Layer == teams.BuiltIn {
		return team, c.castOwnAgents(team)
	}
	return team, nil
}

func (f folder) settings() ([]byte, error) {
	if f.draft != nil {
		return f.draft, nil
	}
	return format.ReadDefinition(f.files, "team.json", path.Join(f.source, "team.json"))
}

func (f folder) loadSettings(team *teams.Team) error {
	name := path.Join(f.source, "team.json")
	data, err := f.settings()
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing; {} is enough", name)
	} else if err != nil {
		return err
	}
	var settings struct {
		Description string             `json:"description"`
		Assignments []teams.Assignment `json:"assignments"`
	}
	if err := format.DecodeJSON(name, data, &settings, false); err != nil {
		return err
	}
	if len(settings.Assignments) > limit.Members {
		return fmt.Errorf("%s has %d assignments; the limit is %d", name, len(settings.Assignments), limit.Members)
	}
	team.Description, team.Assignments = settings.Description, settings.Assignments
	return format.RefuseRestrictions(name, string(data), "name", "description", "assignments")
}
