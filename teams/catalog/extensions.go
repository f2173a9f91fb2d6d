package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/limit"
	"pimux/teams/internal/textutil"
	"pimux/teams/trust"
)

// isPackage reports whether Pi's -e takes an entry for a package or one of its own extensions.
func isPackage(entry string) bool {
	return slices.ContainsFunc([]string{"npm:", "git:", "https://", "ssh://", "builtin:"}, func(start string) bool { return strings.HasPrefix(entry, start) })
}

// extensionsOf returns the extensions that a definition names, once the user has trusted what the
// project has to do with them.
func (c *catalog) extensionsOf(d *definition) ([]string, []string, error) {
	extensions, warnings, err := c.locateExtensions(&d.Definition)
	if err != nil || len(extensions) == 0 {
		return nil, warnings, err
	}
	if d.Layer == teams.Project && !c.trusted(d) {
		err = textutil.ErrorAt(d.Path, extensionsLine(&d.Definition), "its extensions run with the user's rights, and this file is not trusted as it is now: "+askForTrust)
	} else {
		_, err = TrustedExtensions(c.root, extensions)
	}
	if err != nil && c.describing {
		return extensions, append(warnings, err.Error()), nil
	}
	return extensions, warnings, err
}

const askForTrust = "the user must read it, and then run `pimux trust`"

func extensionsLine(d *format.Definition) int {
	return d.Doc.Line(d.Doc.FirstSet("extensions", "subagentOnlyExtensions"))
}

// locateExtensions finds the files that a definition names as extensions: beside it, or else in the
// project or the user's folder, as its layer is. Those in the project get paths relative to it.
func (c *catalog) locateExtensions(d *format.Definition) (found, warnings []string, err error) {
	for _, entry := range d.Agent.Extensions {
		if isPackage(entry) {
			found = append(found, entry)
			continue
		}
		if rest, ok := strings.CutPrefix(entry, "~/"); ok {
			entry = filepath.Join(disk.Home(), rest)
		}
		dirs := []string{filepath.Dir(c.abs(d.Source)), c.root}
		if d.Layer == teams.User {
			dirs = slices.Insert(dirs, 1, disk.UserDir())
		}
		isPath := strings.Contains(entry, "/") && entry[0] != '@' || isCode(entry)
		i := slices.IndexFunc(dirs, func(dir string) bool { return exists(disk.Abs(dir, entry)) })
		switch {
		case !isPath:
			warnings = append(warnings, textutil.ErrorAt(d.Path, extensionsLine(d), "the extension %q is no path and no npm: or git: address, so it loads only if it is installed in Pi", entry).Error())
		case i < 0:
			err = errors.Join(err, textutil.ErrorAt(d.Path, extensionsLine(d), "the extension %s is neither beside this file nor in the project", entry))
		default:
			found = append(found, c.sourceOf(filepath.Clean(disk.Abs(dirs[i], entry))))
		}
	}
	return found, warnings, err
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// sourceOf is the reverse of abs. The user's own files are not the project's, even if it is the home folder.
func (c *catalog) sourceOf(file string) string {
	if rel, err := filepath.Rel(c.root, file); err == nil && filepath.IsLocal(rel) && !strings.HasPrefix(file, disk.UserDir()+"/") {
		return "./" + rel
	}
	return file
}

// TrustedExtensions returns a member's extensions as Pi's -e takes them. It fails if the project's
// code in one is not trusted as it is now, so call it before each launch.
func TrustedExtensions(root string, extensions []string) ([]string, error) {
	code, err := extensionCode(root, extensions)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(code)) {
		if !trust.OfUser().Trusted(file, code[file]) {
			return nil, fmt.Errorf("%s is part of an extension that came with the project, and is not trusted as it is now: %s", file, askForTrust)
		}
	}
	located := slices.Clone(extensions)
	for i, entry := range located {
		if !isPackage(entry) {
			located[i] = disk.Abs(root, entry)
		}
	}
	return located, nil
}

var relativeImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:from|import|require)\s*\(?\s*["'` + "`" + `](\.\.?/[^"'` + "`" + `]*)`)
})

// extensionCode reads, by path, the code of the extensions that lie in the project: each file or
// folder, and what that imports by a relative path.
func extensionCode(root string, extensions []string) (map[string][]byte, error) {
	var todo []string
	for _, entry := range extensions {
		if !isPackage(entry) && !filepath.IsAbs(entry) {
			todo = append(todo, filepath.Join(root, entry))
		}
	}
	code := map[string][]byte{}
	size := 0
	for seen := map[string]bool{}; len(todo) > 0; todo = todo[1:] {
		file := todo[0]
		if seen[file] {
			continue
		}
		seen[file] = true
		info, err := os.Stat(file)
		switch {
		case err != nil:
			return nil, fmt.Errorf("an extension cannot be read: %w", err)
		case len(seen) > limit.Files || size > limit.TotalSize:
			return nil, fmt.Errorf("with %s, an agent's extensions pass the limit of %d files or %d MiB", file, limit.Files, limit.TotalSize>>20)
		case info.IsDir():
			todo = append(todo, codeIn(file)...)
			continue
		case !info.Mode().IsRegular() || info.Size() > limit.FileSize:
			return nil, fmt.Errorf("%s is part of an extension, and is not a file of at most %d MiB", file, limit.FileSize>>20)
		}
		if code[file], err = os.ReadFile(file); err != nil {
			return nil, err
		}
		size += len(code[file])
		for _, match := range relativeImport().FindAllSubmatch(code[file], limit.Items) {
			todo = append(todo, importedFiles(filepath.Join(filepath.Dir(file), string(match[1])))...)
		}
	}
	return code, nil
}

// codeIn lists what a folder holds that may be or lead to code.
func codeIn(dir string) []string {
	var files []string
	entries, _ := os.ReadDir(dir) // Pi cannot load from it either
	for _, entry := range entries {
		name := entry.Name()
		if isCode(name) || name == "package.json" || entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 && name != "node_modules" && name != ".git" {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

// importedFiles lists every file that Pi's loader might take for an import.
func importedFiles(name string) []string {
	files := []string{name}
	for _, suffix := range []string{".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx"} {
		files = append(files, name+suffix, strings.TrimSuffix(name, path.Ext(name))+suffix)
	}
	return slices.DeleteFunc(files, func(file string) bool { return !exists(file) })
}
