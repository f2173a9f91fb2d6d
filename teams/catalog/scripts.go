package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/limit"
)

// FindScript returns the path of the .dwf.ts file that a workflow's name stands for, and whether the
// project supplies it. The path is empty if the name is no script's.
func FindScript(root, name string) (file string, project bool, err error) {
	c := newCatalog(root)
	d := c.find(teams.KindWorkflow, name)
	if name == "" || d == nil || !d.Script {
		return "", false, nil
	}
	return c.abs(d.Source), d.Layer == teams.Project, d.Err
}

// ProjectScripts reads the code among the project's workflows, by path: its scripts, the files
// beside them, and the programs that the user's workflows run before a step. All of it needs the user's
// trust before it runs, and so do its ImportedPackages.
func ProjectScripts(root string) (map[string][]byte, error) {
	dir := filepath.Join(root, disk.CrewDir(root), "workflows")
	c := newCatalog(root)
	files := budgetedFS{os.DirFS(dir), &c.meter, dir}
	scripts := map[string][]byte{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules":
			return fs.SkipDir
		case entry.IsDir(), !isCode(name):
			return nil
		}
		scripts[filepath.Join(dir, name)], err = format.ReadDefinition(files, name, filepath.Join(dir, name))
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && len(scripts) == 0 {
		err = nil
	}
	for _, d := range c.all(teams.KindWorkflow) {
		for _, program := range d.Flow.Before {
			// The user's workflows serve every project, and most projects lack the program.
			file := filepath.Join(root, program.Argv[0])
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > limit.FileSize {
				continue
			}
			// It runs from the disk, so every byte counts.
			if data, err := os.ReadFile(file); err == nil {
				scripts[file] = data
			}
		}
	}
	return scripts, err
}

// ScriptTypesPath is where an editor finds the types for the project's scripts.
func ScriptTypesPath(root string) string {
	return filepath.Join(root, disk.CrewDir(root), "workflows", "workflow.d.ts")
}
