package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
)

func (c *cli) trust(ctx context.Context, args api.TrustArgs) error {
	request, err := config.Requested(c.project.Root)
	store := config.Trust()
	result := api.Trusting{Path: request.File, Settings: request.Settings}
	switch {
	case args.Revoke:
		err = store.Revoke(request.File)
	case err != nil:
		err = api.BadInput(err)
	case len(request.Settings) > 0:
		fmt.Fprintf(os.Stderr, "%s runs programs, lifts limits or switches off approvals with:\n\n", printable(request.File))
		for _, setting := range request.Settings {
			fmt.Fprintln(os.Stderr, "  "+spelledOut(setting))
		}
		fmt.Fprintln(os.Stderr)
		if !args.Yes && !store.Trusted(request.File, request.Content) {
			if err := confirm(ctx, "Trust it?"); err != nil {
				return err
			}
		}
		result.Trusted, err = true, store.Grant(request.File, request.Content)
	}
	if err != nil {
		return err
	}
	return c.print(result)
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
