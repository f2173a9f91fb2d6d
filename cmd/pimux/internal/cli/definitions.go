package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
	"pimux/teams"
	"pimux/teams/catalog"
)

func (c *cli) validate(ctx context.Context, args api.ValidateArgs) (err error) {
	if args.Path != "" {
		if args.Path, err = filepath.Abs(args.Path); err != nil {
			return err
		}
	}
	result, err := call(ctx, c, api.Validate, args)
	if err != nil {
		return err
	}
	if args.Path == "" {
		_, problems := config.Load(c.project.Root)
		for _, p := range problems {
			if p.Untrusted {
				result.Warnings = append(result.Warnings, p.Error())
			} else {
				result.Errors = append(result.Errors, p.Error())
			}
		}
	}
	if c.json {
		err = c.print(result)
	} else {
		_, err = fmt.Println(printable(result.Remarks()))
	}
	if err != nil || len(result.Errors) == 0 {
		return err
	}
	return &api.Error{Code: api.CodeInput, Message: strings.Join(result.Errors, "\npimux: ")} // Errorf would cut the list
}

// mistake marks the error of a write as bad input, unless the system has failed.
func mistake(err error) error {
	if _, system := errors.AsType[syscall.Errno](err); system {
		return err
	}
	return api.BadInput(err)
}

func (c *cli) printChange(change teams.Change, err error) error {
	if err != nil {
		return mistake(err)
	}
	return c.print(change)
}

func (c *cli) create(_ context.Context, args api.CreateArgs) error {
	return c.printChange(catalog.Create(c.project.Root, args.Ref(), args.Copy, args.Edit()))
}

func (c *cli) update(_ context.Context, args api.UpdateArgs) error {
	edit := args.Edit()
	edit.Rename = args.Rename
	return c.printChange(catalog.Update(c.project.Root, args.Ref(), edit, time.Now()))
}

func (c *cli) delete(_ context.Context, args api.DeleteArgs) error {
	return c.printChange(catalog.Delete(c.project.Root, args.Ref(), args.Force, time.Now()))
}
