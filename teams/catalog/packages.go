package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pimux/teams/format"
	"pimux/teams/internal/limit"
)

// The limits of the packages that a project's scripts import.
const (
	maxPackageEntries = 100_000
	maxPackageFiles   = 20_000
	maxPackageBytes   = 1 << 30
)

// A Package is one in a node_modules folder.
type Package struct {
	// Dir has no link in it, as Node names what it loads.
	Dir, Version string
	// Sums maps each file that Node can load to its SHA-256.
	Sums map[string]string
}

// ImportedPackages finds the installed packages that the scripts name, and those that these depend on.
// It reads the text and runs nothing, so it misses a name that is computed. Such a package is not loaded.
func ImportedPackages(scripts map[string][]byte) ([]Package, error) {
	typesOnly := regexp.MustCompile(`\bimport\s+type\b[^;"']*["'][^"']*["']`)
	imported := regexp.MustCompile(`\b(?:from|import|require)\s*\(?\s*["'` + "`" + `]((?:@[\w.-]+/)?\w[\w.-]*)[/"'` + "`]")
	var todo []string
	for _, file := range slices.Sorted(maps.Keys(scripts)) {
		dir, _ := filepath.EvalSymlinks(filepath.Dir(file)) // the file was just read
		for _, match := range imported.FindAllSubmatch(typesOnly.ReplaceAll(scripts[file], nil), limit.Items) {
			todo = append(todo, findPackage(dir, string(match[1])))
		}
	}
	var packages []Package
	var read packageReader
	for seen := map[string]bool{"": true}; len(todo) > 0; todo = todo[1:] {
		dir := todo[0]
		if seen[dir] {
			continue
		}
		seen[dir] = true
		sums, err := read.sums(dir)
		if err != nil {
			return nil, err
		}
		data, _ := format.ReadDefinition(os.DirFS(dir), "package.json", dir) // without it, the package has only itself
		packages = append(packages, Package{dir, gjson.GetBytes(data, "version").Str, sums})
		for _, list := range gjson.GetManyBytes(data, "dependencies", "optionalDependencies", "peerDependencies") {
			for name := range list.ForEach {
				todo = append(todo, findPackage(dir, name.Str))
			}
		}
	}
	return packages, nil
}

// findPackage looks in the node_modules of dir and of each folder above it, as Node does.
func findPackage(dir, name string) string {
	for ; filepath.IsLocal(name); dir = filepath.Dir(dir) {
		if found, err := filepath.EvalSymlinks(filepath.Join(dir, "node_modules", name)); err == nil {
			return found
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// A packageReader counts what it has read.
type packageReader struct{ entries, files, bytes int64 }

func (r *packageReader) sums(dir string) (map[string]string, error) {
	sums := map[string]string{}
	return sums, filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		r.entries++
		switch {
		case err != nil:
			return err
		case r.entries > maxPackageEntries || r.files > maxPackageFiles || r.bytes > maxPackageBytes:
			return fmt.Errorf("with %s, the packages that the scripts import pass the limit of %d files or %d MiB of code", dir, maxPackageFiles, maxPackageBytes>>20)
		case entry.IsDir() && entry.Name() == "node_modules":
			return fs.SkipDir // what is used of it is a dependency
		case !entry.Type().IsRegular() || !isCode(file) && !slices.Contains([]string{".json", ".node", ".wasm"}, filepath.Ext(file)):
			return nil
		}
		in, err := os.Open(file)
		if err != nil {
			return err
		}
		defer in.Close()
		sum := sha256.New()
		size, err := io.Copy(sum, io.LimitReader(in, maxPackageBytes))
		r.files++
		r.bytes += size
		sums[file] = hex.EncodeToString(sum.Sum(nil))
		return err
	})
}

func isCode(name string) bool {
	return !strings.HasSuffix(name, ".d.ts") && slices.Contains([]string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"}, filepath.Ext(name))
}
