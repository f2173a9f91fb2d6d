package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/format"
)

// A Ref names a resource. A member needs its Team. Without a Layer it is the one in use.
type Ref struct{ Kind, Name, Team, Layer string }

// candidates returns every definition with the name, strongest first.
func (c *catalog) candidates(ref Ref) ([]*definition, error) {
	all := c.all(ref.Kind)
	if ref.Kind == teams.KindMember {
		var err error
		if all, err = c.members(ref.Team); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(d *definition) bool { return !strings.EqualFold(d.Name, ref.Name) }), nil
}

// members returns the files of a team's members.
func (c *catalog) members(name string) ([]*definition, error) {
	team, err := c.memberFolder(name)
	if err != nil {
		return nil, err
	}
	dir := team.Source
	if team.Layer == teams.BuiltIn {
		dir = "builtin/" + team.Name
	}
	return c.read(place{team.Layer, path.Join(dir, "members"), format.FolderMember()}), nil
}

func (c *catalog) memberFolder(name string) (*definition, error) {
	if name == "" {
		return nil, errors.New("a member belongs to a team: give --team")
	}
	team, err := c.get(teams.KindTeam, name)
	if err == nil && team.folder == nil {
		err = fmt.Errorf("the members of %s are agents, which its file names: use the kind agent", team.Name)
	}
	return team, err
}

func (c *catalog) lookUp(ref Ref) (*definition, []*definition, error) {
	all, err := c.candidates(ref)
	i := slices.IndexFunc(all, func(d *definition) bool { return ref.Layer == "" || d.Layer == ref.Layer })
	switch {
	case err != nil:
	case i >= 0:
		return all[i], all[i+1:], nil
	case len(all) > 0:
		err = fmt.Errorf("there is no %s %s in the %s layer; there is a %s one", ref.Kind, ref.Name, ref.Layer, all[0].Layer)
	case ref.Kind == teams.KindMember:
		err = fmt.Errorf("%s has no member %q", ref.Team, ref.Name)
	default:
		err = c.missing(ref.Kind, ref.Name)
	}
	return nil, nil, err
}

// Get returns one resource in full. Without a kind it takes the first that has the name.
func Get(root string, ref Ref) (r teams.Resource, err error) {
	c := newCatalog(root)
	if ref.Kind == "" && ref.Team != "" {
		ref.Kind = teams.KindMember
	}
	for _, kind := range listedKinds() {
		if ref.Kind == "" && (c.find(kind, ref.Name) != nil || kind == teams.KindSkill) {
			ref.Kind = kind
		}
	}
	if ref.Kind, err = kindOf(ref.Kind, append(listedKinds(), teams.KindMember)...); err != nil {
		return r, err
	}
	if ref.Kind == teams.KindSkill {
		for _, skill := range c.allSkills() {
			if strings.EqualFold(skill.Name, ref.Name) && cmp.Or(ref.Layer, skill.Layer) == skill.Layer {
				data, err := c.readSource(skill.Source)
				skill.Text = string(data)
				return skill, err
			}
		}
		return r, fmt.Errorf("nothing is named %q; `pimux list` shows what there is", ref.Name)
	}
	d, hidden, err := c.lookUp(ref)
	if err != nil {
		return r, err
	}
	r = c.inspect(d)
	r.Text = d.content()
	for _, other := range hidden {
		r.Shadows = append(r.Shadows, other.Source)
	}
	return r, nil
}
