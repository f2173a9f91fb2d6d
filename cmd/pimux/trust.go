package main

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
	"pimux/teams"
)

// A plea is a project's file that needs trust, with the lines to show for it.
type plea struct {
	path    string
	content []byte
	says    string
	lines   []string
}

func (c *cli) trust(ctx context.Context, args api.TrustArgs) error {
	request, configErr := config.Requested(c.project.Root)
	scripts, scriptErr := teams.ProjectScripts(c.project.Root)
	result := api.Trusting{Path: request.File, Settings: request.Settings, Scripts: slices.Sorted(maps.Keys(scripts))}
	var pleas []plea
	if len(request.Settings) > 0 || args.Revoke {
		pleas = append(pleas, plea{request.File, request.Content, "runs programs, lifts limits or switches off approvals with", request.Settings})
	}
	for _, path := range result.Scripts {
		pleas = append(pleas, plea{path, scripts[path], "is a program that runs with your rights", strings.Split(strings.TrimRight(string(scripts[path]), "\n"), "\n")})
	}
	var err error
	switch {
	case args.Revoke:
		for _, p := range pleas {
			err = errors.Join(err, config.Trust().Revoke(p.path))
		}
	case os.Getenv("PI_SESSION_ID") != "":
		err = errors.New("only the user can grant trust: ask them to run `pimux trust` in a terminal of their own")
	case configErr != nil || scriptErr != nil:
		err = api.BadInput(errors.Join(configErr, scriptErr))
	default:
		result.Trusted, err = len(pleas) > 0, grant(ctx, pleas, args.Yes)
	}
	if err != nil {
		return err
	}
	return c.print(result)
}

// grant shows what is not trusted yet, and trusts all of it or none.
func grant(ctx context.Context, pleas []plea, agreed bool) error {
	store := config.Trust()
	pleas = slices.DeleteFunc(pleas, func(p plea) bool { return store.Trusted(p.path, p.content) })
	for _, p := range pleas {
		fmt.Fprintf(os.Stderr, "%s %s:\n\n", printable(p.path), p.says)
		for _, line := range p.lines {
			fmt.Fprintln(os.Stderr, "  "+spelledOut(strings.ReplaceAll(line, "\t", "  ")))
		}
		fmt.Fprintln(os.Stderr)
	}
	if len(pleas) > 0 && !agreed {
		if err := confirm(ctx, "Trust it?"); err != nil {
			return err
		}
	}
	for _, p := range pleas {
		if err := store.Grant(p.path, p.content); err != nil {
			return err
		}
	}
	return nil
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
