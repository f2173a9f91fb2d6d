package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/textutil"
	"pimux/teams/memory"
)

// An Edit says what a definition is to hold. Its parts apply in the order of the fields.
type Edit struct {
	// Content replaces the whole file, and Body what follows its settings.
	Content, Body string
	// Set has settings as KEY=VALUE. An empty value removes one.
	Set []string
	// Rename is the new name.
	Rename string
}

func editableKind(word string) (string, error) {
	return kindOf(word, teams.KindTeam, teams.KindMember, teams.KindAgent, teams.KindWorkflow)
}

func (e Edit) apply(file, text string) (_ string, err error) {
	text = cmp.Or(e.Content, text)
	if e.Body != "" {
		if text, err = format.SetBody(file, text, e.Body); err != nil {
			return "", err
		}
	}
	for _, setting := range e.Set {
		key, value, isPair := strings.Cut(setting, "=")
		if !isPair {
			return "", fmt.Errorf("a setting is KEY=VALUE, not %q", setting)
		}
		if text, err = format.SetKey(file, text, strings.TrimSpace(key), strings.TrimSpace(value)); err != nil {
			return "", err
		}
	}
	if e.Rename != "" && (path.Base(file) != "team.json" || strings.Contains(text, `"name"`)) {
		return format.SetKey(file, text, "name", e.Rename)
	}
	return text, nil
}

// checkEdited reads text as the next content of d, and refuses it if it is broken or if a setting that the
// edit names would have no effect.
func (c *catalog) checkEdited(d *definition, text string, e Edit) (*definition, []string, error) {
	var next *definition
	if d.folder != nil {
		f := *d.folder
		f.name = cmp.Or(e.Rename, f.name)
		f.draft = []byte(text)
		next = f.definition(d.Layer)
	} else {
		next = define(d.Format, d.Layer, d.Path, []byte(text), nil)
	}
	r := c.inspect(next)
	if r.Error != "" {
		return nil, nil, errors.New(r.Error)
	}
	if doc, err := format.ParseDocument(d.Path, []byte(text), true); err == nil {
		for _, setting := range e.Set {
			key, _, _ := strings.Cut(setting, "=")
			at := textutil.ErrorAt(d.Path, doc.Line(key), "").Error()
			if i := slices.IndexFunc(next.Warnings, func(w string) bool { return strings.HasPrefix(w, at) }); i >= 0 && doc.Has(key) {
				return nil, nil, errors.New(strings.TrimSuffix(strings.TrimPrefix(next.Warnings[i], at), " (ignored)"))
			}
		}
	}
	return next, r.Warnings, nil
}

// checkNameFree refuses a name for d that is unsafe or taken, or under which d would never be used.
func (c *catalog) checkNameFree(d *definition, team, name, target string) error {
	if err := teams.CheckName(d.Kind, name); err != nil {
		return err
	}
	others, _ := c.candidates(Ref{Kind: d.Kind, Name: name, Team: team}) // a new team has no members yet
	for _, other := range others {
		switch {
		case other.Source == d.Source && d.Source != target:
		case other.Layer == d.Layer:
			return fmt.Errorf("the %s %s exists already, in %s", d.Kind, other.Name, other.Source)
		case d.Layer == teams.Project && d.folder == nil && other.Layer != teams.BuiltIn:
			return fmt.Errorf("a project's %s cannot replace the %s one named %s: choose another name, or use --scope user", d.Kind, other.Layer, other.Name)
		}
	}
	if d.folder != nil && d.Source == target {
		target = d.Path // the folder may be there, with the notes of the team that this one replaces
	}
	if _, err := os.Lstat(c.abs(target)); err == nil {
		return fmt.Errorf("%s exists already", target)
	}
	return nil
}

func (c *catalog) editable(ref Ref) (d *definition, err error) {
	if ref.Kind, err = editableKind(ref.Kind); err != nil {
		return nil, err
	}
	d, hidden, err := c.lookUp(ref)
	if err == nil && d.Layer == teams.BuiltIn && len(hidden) > 0 && ref.Layer == "" {
		d = hidden[0]
	}
	if err == nil && d.Layer == teams.BuiltIn {
		err = fmt.Errorf("the %s %s is built in; `pimux create --copy` makes a copy that you can change", d.Kind, d.Name)
	}
	return d, err
}

// Update changes a definition, if the result is sound, and keeps a backup. A new name also renames
// its file and the references to it.
func Update(root string, ref Ref, e Edit, now time.Time) (change teams.Change, err error) {
	c := newCatalog(root)
	d, err := c.editable(ref)
	if err != nil {
		return change, err
	}
	if d.Script {
		return change, fmt.Errorf("%s is a script; change it with an editor", d.Path)
	}
	text, err := e.apply(d.Path, d.content())
	if err != nil {
		return change, err
	}
	next, warnings, err := c.checkEdited(d, text, e)
	if err != nil {
		return change, err
	}
	name := cmp.Or(e.Rename, next.Name)
	target := d.Source
	if name == d.Name && text == d.content() {
		return change, errors.New("that changes nothing; give --set, --text, --from or --name")
	}
	var references map[string]string
	if name != d.Name {
		target = path.Join(path.Dir(d.Source), name+d.Format.Suffix)
		references = c.references(d, ref.Team, name)
		if target != d.Source {
			err = c.checkNameFree(d, ref.Team, name, target)
		}
		if err != nil {
			return change, err
		}
	}
	change = teams.Change{Done: "Updated", Path: target, Warnings: warnings, Updated: slices.Sorted(maps.Keys(references))}
	if change.Backup, err = disk.BackUp(c.root, d.Path, now); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return change, err
	}
	if err := disk.Write(c.root, d.Path, text); err != nil || name == d.Name {
		return change, err
	}
	if err := os.Rename(c.abs(d.Source), c.abs(target)); err != nil {
		return change, err
	}
	if d.folder != nil && change.Backup != "" {
		change.Backup = target + strings.TrimPrefix(change.Backup, d.Source)
	}
	for file, text := range references {
		err = errors.Join(err, disk.Write(c.root, file, text))
	}
	if d.Kind == teams.KindTeam && d.folder == nil && d.ShadowedBy == "" {
		err = errors.Join(err, memory.Of(c.root, d.Name).MoveTo(name))
	}
	return change, err
}

// Delete moves a definition to a backup. Unless forced, it refuses if others need it.
func Delete(root string, ref Ref, force bool, now time.Time) (change teams.Change, err error) {
	c := newCatalog(root)
	d, err := c.editable(ref)
	if err != nil {
		return change, err
	}
	// Another definition of the name takes over, if there is one.
	if same, _ := c.candidates(Ref{Kind: d.Kind, Name: d.Name, Team: ref.Team}); len(same) == 1 {
		for _, file := range slices.Sorted(maps.Keys(c.references(d, ref.Team, d.Name+"-gone"))) {
			change.Warnings = append(change.Warnings, fmt.Sprintf("%s refers to the %s %s", file, d.Kind, d.Name))
		}
	}
	if d.Kind == teams.KindMember {
		if all, _ := c.members(ref.Team); len(all) == 1 {
			change.Warnings = append(change.Warnings, fmt.Sprintf("%s is the last member of %s, which cannot run without one", d.Name, ref.Team))
		}
	}
	if change.Warnings != nil && !force {
		return change, fmt.Errorf("%s; change that first, or give --force", strings.Join(change.Warnings, "\n"))
	}
	change.Done, change.Path = "Deleted", d.Source
	if change.Backup, err = disk.BackupName(c.root, d.Source, now); err != nil {
		return change, err
	}
	return change, os.Rename(c.abs(d.Source), c.abs(change.Backup))
}

// references returns the new text of each file that must change when d gets another name.
func (c *catalog) references(d *definition, team, name string) map[string]string {
	changed := map[string]string{}
	for _, t := range c.all(teams.KindTeam) {
		text := t.content()
		switch {
		case d.ShadowedBy != "" || t.Layer == teams.BuiltIn:
		case d.Kind == teams.KindMember && t.folder != nil && strings.EqualFold(t.Name, team):
			text = format.RenameInAssignments(text, d.Name, name)
		case t.Doc == nil:
		case d.Kind == teams.KindAgent:
			text = format.RenameInRoles(&t.Definition, d.Name, name)
		case d.Kind == teams.KindWorkflow && strings.EqualFold(t.Team.Workflow, d.Name):
			text, _ = format.SetKey(t.Path, text, t.Doc.FirstSet("defaultWorkflow", "workflow"), name) // the file was parsed, and the name checked
		}
		if text != t.content() {
			changed[t.Path] = text
		}
	}
	return changed
}
