package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/textutil"
	"pimux/teams/memory"
)

// A Report is the result of validation. Each problem starts with its file and, if it has one, line.
type Report struct {
	Checked  int      `json:"checked"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
}

func (c *catalog) report(resources []teams.Resource) Report {
	r := Report{Checked: len(resources)}
	for _, err := range c.problems {
		r.Errors = append(r.Errors, err.Error())
	}
	for _, res := range resources {
		if res.Error != "" && res.Kind == teams.KindSkill {
			r.Warnings = append(r.Warnings, res.Error) // it stops no team
		} else if res.Error != "" {
			r.Errors = append(r.Errors, strings.Split(res.Error, "\n")...)
		}
		r.Warnings = append(r.Warnings, res.Warnings...)
		if res.ShadowedBy == teams.BuiltIn && res.Layer == teams.Project {
			r.Warnings = append(r.Warnings, passedOver(res))
		} else if res.ShadowedBy != "" && res.Layer == teams.Project {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s: it is not used, since the %s %s is shadowed by %s", res.Source, res.Kind, res.Name, res.ShadowedBy))
		}
	}
	r.Errors = append([]string{}, textutil.Unique(r.Errors)...)
	r.Warnings = append([]string{}, textutil.Unique(r.Warnings)...)
	return r
}

// Validate checks every definition of every layer or, if target is not empty, those in that file or
// folder. A relative target is in the project.
func Validate(root, target string) (Report, error) {
	c := newCatalog(root)
	if target == "" || c.abs(target) == root {
		resources := c.resources(listedKinds()...)
		for i, r := range resources {
			if r.Kind != teams.KindTeam {
				continue
			}
			_, err := memory.Briefing(root, r.Name)
			if _, memoryErr := memory.Of(root, r.Name).Read(); err != nil || memoryErr != nil {
				resources[i].Warnings = append(resources[i].Warnings, strings.Split(errors.Join(err, memoryErr).Error(), "\n")...)
			}
		}
		report := c.report(resources)
		report.Warnings = append(report.Warnings, UnreadSettings(root)...)
		return report, nil
	}
	found, err := c.search(c.abs(target))
	if err != nil {
		return Report{}, err
	}
	if len(found) == 0 {
		return Report{}, fmt.Errorf("%s holds no team, member, agent or workflow", target)
	}
	for _, d := range found { // they may refer to each other
		if !slices.ContainsFunc(c.all(d.Kind), func(known *definition) bool {
			same := known.Source == d.Source
			if same {
				d.Layer, d.ShadowedBy = known.Layer, known.ShadowedBy
			}
			return same
		}) {
			c.kinds[d.Kind] = append(c.all(d.Kind), d)
		}
	}
	var resources []teams.Resource
	for _, d := range found {
		resources = append(resources, c.inspect(d))
	}
	return c.report(resources), nil
}

// search reads the definitions at a path. It tells their formats by their names and folders.
func (c *catalog) search(target string) ([]*definition, error) {
	if filepath.Base(target) == "team.json" {
		target = filepath.Dir(target)
	}
	var found []*definition
	info, err := os.Stat(target)
	if err != nil {
		return nil, err
	}
	top := target
	if info.IsDir() {
		top += "/" // so that a link to a folder is followed
	}
	err = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		source := filepath.Clean(file)
		layer := teams.Project
		parent := filepath.Base(filepath.Dir(file))
		if rel, err := filepath.Rel(c.root, file); err == nil && filepath.IsLocal(rel) {
			source = rel
		} else if strings.HasPrefix(file, disk.UserDir()+"/") {
			layer = teams.User
		}
		var f format.Format
		switch named := file == top; {
		case entry.IsDir() && isTeamFolder(os.DirFS(file)) && !strings.HasSuffix(source, "messenger/team"):
			found = append(found, folder{name: filepath.Base(file), source: source, files: os.DirFS(file)}.definition(layer))
			return filepath.SkipDir
		case entry.IsDir() && !named && slices.Contains([]string{".git", ".backup", "node_modules", "session", "state", "artifacts"}, entry.Name()):
			return filepath.SkipDir
		case entry.IsDir():
			return nil
		case format.CrewTeam().Matches(file):
			f = format.CrewTeam()
		case format.Workflow().Matches(file):
			f = format.Workflow()
		case format.MessengerProfile().Matches(file) && (named || parent == "team-profiles"):
			f = format.MessengerProfile()
		case !format.CrewAgent().Matches(file):
			return nil
		case parent == "members":
			f = format.FolderMember()
		case strings.HasSuffix(filepath.Dir(file), "messenger/crew/agents"):
			f = format.MessengerAgent()
		case named || parent == "agents" || parent == ".agents":
			f = format.CrewAgent()
		default:
			return nil
		}
		data, err := c.readSource(source)
		found = append(found, define(f, layer, source, data, err))
		return nil
	})
	return found, err
}
