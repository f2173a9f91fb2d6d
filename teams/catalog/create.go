package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/trust"
)

// template returns a kind's format and folder, and what a new file of it holds.
func template(kind string) (f format.Format, dir, text string) {
	switch kind {
	case teams.KindTeam:
		return format.CrewTeam(), "teams", "---\ndefaultWorkflow: default\n---\n- explorer\n- planner\n- executor\n- verifier\n"
	case teams.KindWorkflow:
		return format.Workflow(), "workflows", "## execute\nrole: executor\n\n{goal}\n\n## verify\nrole: verifier\ndependsOn: execute\n\nEstablish whether the goal is met.\n"
	case teams.KindAgent:
		return format.CrewAgent(), "agents", "---\ntools: read, grep, find, ls\nsystemPromptMode: append\ninheritProjectContext: true\ninheritSkills: true\n---\n"
	}
	return format.FolderMember(), "members", "---\ntools: read, grep, find, ls\n---\n"
}

// Create writes a new definition, if it is sound. It starts from the one named original, or if that
// is empty from a small one that works. A member's team is made if there is none.
func Create(root string, ref Ref, original string, e Edit) (change teams.Change, err error) {
	c := newCatalog(root)
	if ref.Kind, err = editableKind(ref.Kind); err != nil {
		return change, err
	}
	if err := teams.CheckName(ref.Kind, ref.Name); err != nil {
		return change, err
	}
	f, dir, text := template(ref.Kind)
	base := disk.CrewDir(root)
	others := map[string]string{}
	ref.Layer = cmp.Or(ref.Layer, teams.Project)
	if ref.Layer == teams.User {
		base = disk.UserDir()
	}
	if ref.Kind == teams.KindMember {
		if base, err = c.newMemberFolder(ref, others); err != nil {
			return change, err
		}
	}
	d := define(f, ref.Layer, path.Join(base, dir, ref.Name+f.Suffix), nil, nil)
	if original != "" {
		from, _, err := c.lookUp(Ref{Kind: ref.Kind, Name: original, Team: ref.Team})
		if err != nil {
			return change, err
		}
		text = from.content()
		if from.folder != nil {
			d, err = copyFolder(*from.folder, ref, others)
		} else if from.Format.Suffix != f.Suffix {
			err = fmt.Errorf("%s is not a %s file; copy it yourself", from.Source, f.Suffix)
		}
		if err != nil {
			return change, err
		}
	}
	e.Rename = ref.Name
	if err := c.checkNameFree(d, ref.Team, ref.Name, d.Source); err != nil {
		return change, err
	}
	if text, err = e.apply(d.Path, text); err != nil {
		return change, err
	}
	change = teams.Change{Done: "Created", Path: d.Source}
	if _, change.Warnings, err = c.checkEdited(d, text, e); err != nil {
		return change, err
	}
	if other := c.find(ref.Kind, ref.Name); other != nil && other.Layer == teams.BuiltIn && d.Layer == teams.Project && d.folder == nil && !trust.ByPi(root) {
		change.Warnings = append(change.Warnings, passedOver(d.Resource))
	}
	for file, text := range others {
		if _, missing := os.Lstat(c.abs(file)); missing != nil {
			err = errors.Join(err, disk.Write(c.root, file, text))
		}
	}
	return change, errors.Join(err, disk.Write(c.root, d.Path, text))
}

// newMemberFolder returns the folder of a new member's team, and adds to files what a new team needs.
func (c *catalog) newMemberFolder(ref Ref, files map[string]string) (string, error) {
	if ref.Layer != teams.Project {
		return "", errors.New("a member belongs to a project's team; for all projects, create an agent")
	}
	if ref.Team != "" && c.find(teams.KindTeam, ref.Team) == nil {
		dir := path.Join(disk.TeamsDir, ref.Team)
		files[path.Join(dir, "team.json")] = "{}\n"
		return dir, teams.CheckName(teams.KindTeam, ref.Team)
	}
	team, err := c.memberFolder(ref.Team)
	if err != nil {
		return "", err
	}
	if team.Layer == teams.BuiltIn {
		return "", fmt.Errorf("%s is built in; `pimux create team %[1]s --copy %[1]s` makes it this project's own", team.Name)
	}
	return team.Source, nil
}

// copyFolder adds a team's members to files, under a new name, and returns the team to be.
func copyFolder(from folder, ref Ref, files map[string]string) (*definition, error) {
	if ref.Layer != teams.Project {
		return nil, fmt.Errorf("%s is a folder, which only a project can have", from.name)
	}
	to := folder{name: ref.Name, source: path.Join(disk.TeamsDir, ref.Name), files: from.files}
	entries, err := fs.ReadDir(from.files, "members")
	for _, entry := range entries {
		if file := path.Join("members", entry.Name()); format.FolderMember().Matches(file) {
			data, readErr := format.ReadDefinition(from.files, file, path.Join(from.source, file))
			files[path.Join(to.source, file)] = string(data)
			err = errors.Join(err, readErr)
		}
	}
	return to.definition(teams.Project), err
}

// CopyBuiltIns gives the project copies to edit, and returns the paths that it wrote. Default keeps
// its name. The others get "my-" before theirs, since a project's file cannot replace a built-in.
// What is there already stays.
func CopyBuiltIns(root string) ([]string, error) {
	const prefix = "my-"
	c := newCatalog(root)
	var written []string
	for _, kind := range []string{teams.KindAgent, teams.KindWorkflow, teams.KindTeam} {
		for _, d := range c.all(kind) {
			ref, e := Ref{Kind: kind, Name: prefix + d.Name}, Edit{Content: d.Content}
			if d.folder != nil {
				ref.Name = d.Name
			}
			if own := c.find(kind, ref.Name); d.Layer != teams.BuiltIn || own != nil && own != d {
				continue
			}
			original := ""
			if d.folder != nil {
				original = d.Name
			} else if kind == teams.KindTeam {
				var roles []string
				for _, r := range d.Roles {
					roles = append(roles, fmt.Sprintf("- %s: agent=%s%[1]s", r.Name, prefix))
				}
				e.Body = strings.Join(roles, "\n")
				e.Set = []string{"defaultWorkflow=" + prefix + d.Team.Workflow}
			} else if d.Name == "judge" {
				continue // no team names it, so a copy would never be used
			}
			change, err := Create(root, ref, original, e)
			if err != nil {
				return written, err
			}
			written = append(written, change.Path)
		}
	}
	return written, nil
}
