package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
	"pimux/teams/catalog"
)

// A trustItem is something of the project's that lacks trust, with the lines to show for it.
type trustItem struct {
	says  string
	lines []string
	grant func() error
}

func (c *cli) trust(ctx context.Context, args api.TrustArgs) error {
	root, store := c.project.Root, config.Trust()
	request, configErr := config.Requested(root)
	scripts, scriptErr := catalog.ProjectScripts(root)
	definitions, definitionErr := catalog.TrustRequests(root)
	result := api.Trusting{Path: request.File, Settings: request.Settings, Scripts: slices.Sorted(maps.Keys(scripts))}
	for _, d := range definitions {
		result.Definitions = append(result.Definitions, d.Path)
	}
	var err error
	switch {
	case args.Revoke:
		for _, path := range slices.Concat([]string{request.File, root}, result.Scripts, result.Definitions) {
			err = errors.Join(err, store.Revoke(path))
		}
	case os.Getenv("PI_SESSION_ID") != "":
		err = errors.New("only the user can grant trust: ask them to run `pimux trust` in a terminal of their own")
	case configErr != nil || scriptErr != nil || definitionErr != nil:
		err = api.BadInput(errors.Join(configErr, scriptErr, definitionErr))
	default:
		var items []trustItem
		items, result.Sessions = sessionItems(ctx, root)
		for _, d := range definitions {
			items = append(items, fileItems(d.Path, d.Content, d.Reason, linesOf(d.Content))...)
		}
		result.Trusted = len(request.Settings)+len(scripts)+len(definitions) > 0
		err = grant(ctx, root, request, scripts, items, args.Yes)
	}
	if err != nil {
		return err
	}
	return c.print(result)
}

// grant shows what is not trusted yet, and trusts all of it or none.
func grant(ctx context.Context, root string, request config.Request, scripts map[string][]byte, more []trustItem, agreed bool) error {
	packages, err := catalog.ImportedPackages(scripts)
	if err != nil {
		return api.BadInput(err)
	}
	items := fileItems(request.File, request.Content, "runs programs, lifts limits or switches off approvals with", request.Settings)
	for _, path := range slices.Sorted(maps.Keys(scripts)) {
		items = append(items, fileItems(path, scripts[path], "is a program that runs with your rights", linesOf(scripts[path]))...)
	}
	items = slices.Concat(items, packageItems(root, packages), more)
	for _, p := range items {
		fmt.Fprintf(os.Stderr, "%s:\n\n", spelledOut(p.says))
		for _, line := range p.lines {
			fmt.Fprintln(os.Stderr, "  "+spelledOut(strings.ReplaceAll(line, "\t", "  ")))
		}
		fmt.Fprintln(os.Stderr)
	}
	if len(items) > 0 && !agreed {
		if err := confirm(ctx, "Trust it?"); err != nil {
			return err
		}
	}
	for _, p := range items {
		if err := p.grant(); err != nil {
			return err
		}
	}
	return nil
}

func linesOf(content []byte) []string {
	return strings.Split(strings.TrimRight(string(content), "\n"), "\n")
}

func fileItems(path string, content []byte, says string, lines []string) []trustItem {
	if len(lines) == 0 || config.Trust().Trusted(path, content) {
		return nil
	}
	return []trustItem{{path + " " + says, lines, func() error { return config.Trust().Grant(path, content) }}}
}

// packageItems names the packages that have a new or a changed file.
func packageItems(root string, packages []catalog.Package) []trustItem {
	trusted, sums := config.Trust().Packages(root), map[string]string{}
	var lines []string
	for _, p := range packages {
		fresh := 0
		for file, sum := range p.Sums {
			sums[file] = sum
			if trusted[file] != sum {
				fresh++
			}
		}
		if fresh > 0 {
			lines = append(lines, fmt.Sprintf("%s %s (new or changed files: %d)", strings.TrimPrefix(p.Dir, root+"/"), p.Version, fresh))
		}
	}
	if lines == nil {
		return nil
	}
	return []trustItem{{"The scripts import these packages, which run with your rights too", lines, func() error { return config.Trust().GrantPackages(root, sums) }}}
}

// spelledOut escapes the characters that would hide or reorder part of a command.
func spelledOut(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04X`, r)
		}
	}
	return b.String()
}
