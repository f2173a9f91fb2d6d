package teams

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
	return kindOf(word, KindTeam, KindMember, KindAgent, KindWorkflow)
}

func (e Edit) apply(file, text string) (_ string, err error) {
	text = cmp.Or(e.Content, text)
	if e.Body != "" {
		if text, err = setBody(file, text, e.Body); err != nil {
			return "", err
		}
	}
	for _, setting := range e.Set {
		key, value, isPair := strings.Cut(setting, "=")
		if !isPair {
			return "", fmt.Errorf("a setting is KEY=VALUE, not %q", setting)
		}
		if text, err = setKey(file, text, strings.TrimSpace(key), strings.TrimSpace(value)); err != nil {
			return "", err
		}
	}
	if e.Rename != "" && (path.Base(file) != "team.json" || strings.Contains(text, `"name"`)) {
		return setKey(file, text, "name", e.Rename)
	}
	return text, nil
}

// draft reads text as the next content of d, and refuses it if it is broken or if a setting that the
// edit names would have no effect.
func (c *catalog) draft(d *definition, text string, e Edit) (*definition, []string, error) {
	var next *definition
	if d.folder != nil {
		f := *d.folder
		f.name = cmp.Or(e.Rename, f.name)
		f.draft = []byte(text)
		next = f.definition(d.Layer)
	} else {
		next = d.format.define(d.Layer, d.file, []byte(text), nil)
	}
	r := c.inspect(next)
	if r.Error != "" {
		return nil, nil, errors.New(r.Error)
	}
	if doc, err := parseDocument(d.file, []byte(text), true); err == nil {
		for _, setting := range e.Set {
			key, _, _ := strings.Cut(setting, "=")
			at := problem(d.file, doc.line(key), "").Error()
			if i := slices.IndexFunc(next.Warnings, func(w string) bool { return strings.HasPrefix(w, at) }); i >= 0 && doc.find(key) != nil {
				return nil, nil, errors.New(strings.TrimSuffix(strings.TrimPrefix(next.Warnings[i], at), " (ignored)"))
			}
		}
	}
	return next, r.Warnings, nil
}

// claim refuses a name for d that is unsafe or taken, or under which d would never be used.
func (c *catalog) claim(d *definition, team, name, target string) error {
	if err := CheckName(d.Kind, name); err != nil {
		return err
	}
	others, _ := c.candidates(Ref{Kind: d.Kind, Name: name, Team: team}) // a new team has no members yet
	for _, other := range others {
		switch {
		case other.Source == d.Source && d.Source != target:
		case other.Layer == d.Layer:
			return fmt.Errorf("the %s %s exists already, in %s", d.Kind, other.Name, other.Source)
		case d.Layer == Project && d.folder == nil:
			return fmt.Errorf("a project's %s cannot replace the %s one named %s: choose another name, or use --scope user", d.Kind, other.Layer, other.Name)
		}
	}
	if d.folder != nil && d.Source == target {
		target = d.file // the folder may be there, with the notes of the team that this one replaces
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
	if err == nil && d.Layer == BuiltIn && len(hidden) > 0 && ref.Layer == "" {
		d = hidden[0]
	}
	if err == nil && d.Layer == BuiltIn {
		err = fmt.Errorf("the %s %s is built in; `pimux create --copy` makes a copy that you can change", d.Kind, d.Name)
	}
	return d, err
}

// Update changes a definition, if the result is sound, and keeps a backup. A new name also renames
// its file and the references to it.
func Update(root string, ref Ref, e Edit, now time.Time) (change Change, err error) {
	c := newCatalog(root)
	d, err := c.editable(ref)
	if err != nil {
		return change, err
	}
	if d.Script {
		return change, fmt.Errorf("%s is a script; change it with an editor", d.file)
	}
	text, err := e.apply(d.file, d.content())
	if err != nil {
		return change, err
	}
	next, warnings, err := c.draft(d, text, e)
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
		target = path.Join(path.Dir(d.Source), name+d.format.suffix)
		references = c.references(d, ref.Team, name)
		if target != d.Source {
			err = c.claim(d, ref.Team, name, target)
		}
		if err != nil {
			return change, err
		}
	}
	change = Change{Done: "Updated", Path: target, Warnings: warnings, Updated: slices.Sorted(maps.Keys(references))}
	if change.Backup, err = c.backUp(d.file, now); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return change, err
	}
	if err := c.write(d.file, text); err != nil || name == d.Name {
		return change, err
	}
	if err := os.Rename(c.abs(d.Source), c.abs(target)); err != nil {
		return change, err
	}
	if d.folder != nil && change.Backup != "" {
		change.Backup = target + strings.TrimPrefix(change.Backup, d.Source)
	}
	for file, text := range references {
		err = errors.Join(err, c.write(file, text))
	}
	if d.Kind == KindTeam && d.folder == nil && d.ShadowedBy == "" {
		err = errors.Join(err, c.moveNotes(d.Name, name))
	}
	return change, err
}

// moveNotes lets a team that has no folder of its own keep its charter and notes under a new name.
func (c *catalog) moveNotes(old, name string) error {
	from := c.abs(MemoryOf(c.root, old).dir)
	to := c.abs(MemoryOf(c.root, name).dir)
	var err error
	for _, file := range []string{charterFile, typedFile, "memory"} {
		_, source := os.Lstat(path.Join(from, file))
		if _, target := os.Lstat(path.Join(to, file)); source == nil && target != nil {
			err = errors.Join(err, os.MkdirAll(to, 0o755), os.Rename(path.Join(from, file), path.Join(to, file)))
		}
	}
	return err
}

// Delete moves a definition to a backup. Unless forced, it refuses if others need it.
func Delete(root string, ref Ref, force bool, now time.Time) (change Change, err error) {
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
	if d.Kind == KindMember {
		if all, _ := c.members(ref.Team); len(all) == 1 {
			change.Warnings = append(change.Warnings, fmt.Sprintf("%s is the last member of %s, which cannot run without one", d.Name, ref.Team))
		}
	}
	if change.Warnings != nil && !force {
		return change, fmt.Errorf("%s; change that first, or give --force", strings.Join(change.Warnings, "\n"))
	}
	change.Done, change.Path = "Deleted", d.Source
	if change.Backup, err = c.backupName(d.Source, now); err != nil {
		return change, err
	}
	return change, os.Rename(c.abs(d.Source), c.abs(change.Backup))
}
