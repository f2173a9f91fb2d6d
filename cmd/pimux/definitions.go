package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/teams"
)

// caller says who runs this command. Pi sets the variable in its shell.
func caller() api.Who {
	if os.Getenv("PI_SESSION_ID") != "" {
		return api.Agent
	}
	return api.Person
}

// onFiles runs a command that needs only the project's files, and so no server.
func onFiles[A api.OnFiles[R], R any](c *cli, m api.Method[A, R]) route {
	return handle(m, func(_ context.Context, args A) error {
		result, err := args.Run(c.project.Root, caller())
		if err != nil {
			return err
		}
		return c.print(result)
	})
}

func (c *cli) validate(_ context.Context, args api.ValidateArgs) (err error) {
	if args.Path != "" {
		if args.Path, err = filepath.Abs(args.Path); err != nil {
			return err
		}
	}
	result, err := args.Run(c.project.Root, caller())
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
	return api.Errorf(api.CodeInput, "%s", strings.Join(result.Errors, "\npimux: "))
}

// printChange reports what a command wrote. Only a failure of the system is not the caller's mistake.
func (c *cli) printChange(change teams.Change, err error) error {
	if _, system := errors.AsType[syscall.Errno](err); system {
		return err
	} else if err != nil {
		return api.BadInput(err)
	}
	return c.print(change)
}

func (c *cli) create(_ context.Context, args api.CreateArgs) error {
	return c.printChange(teams.Create(c.project.Root, args.Ref(), args.Copy, args.Edit()))
}

func (c *cli) update(_ context.Context, args api.UpdateArgs) error {
	edit := args.Edit()
	edit.Rename = args.Rename
	return c.printChange(teams.Update(c.project.Root, args.Ref(), edit, time.Now()))
}

func (c *cli) delete(_ context.Context, args api.DeleteArgs) error {
	return c.printChange(teams.Delete(c.project.Root, args.Ref(), args.Force, time.Now()))
}

const starterSettings = `# This project's settings for pimux. ` + "`pimux config`" + ` lists them all.
# One that runs a program, lifts a limit or switches off an approval counts after ` + "`pimux trust`" + `.
`

func (c *cli) initProject(_ context.Context, args api.InitArgs) error {
	if args.Import && caller() != api.Person {
		return errors.New("only the user can import settings: ask them to run `pimux init --import`")
	}
	root := c.project.Root
	result := api.Initialized{Path: filepath.Join(root, ".pi/teams"), Written: []string{}, Imported: []api.Imported{}, Skipped: []string{}}
	if err := os.MkdirAll(result.Path, 0o755); err != nil {
		return err
	}
	if _, missing := os.Lstat(filepath.Join(root, projectSettings)); missing != nil {
		if err := os.WriteFile(filepath.Join(root, projectSettings), []byte(starterSettings), 0o644); err != nil {
			return err
		}
		result.Written = append(result.Written, projectSettings)
	}
	var err error
	if args.CopyBuiltIns {
		var copies []string
		copies, err = teams.CopyBuiltIns(root)
		result.Written = append(result.Written, copies...)
	}
	if args.Types && err == nil {
		err = writeScriptTypes(root, &result)
	}
	if args.Import && err == nil {
		err = importSettings(root, &result)
	}
	return errors.Join(c.print(result), err)
}

func writeScriptTypes(root string, result *api.Initialized) error {
	path := teams.ScriptTypesPath(root)
	types, err := pi.ScriptTypes()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = renameio.WriteFile(path, types, 0o644)
	}
	if err == nil {
		result.Written = append(result.Written, strings.TrimPrefix(path, root+"/"))
	}
	return err
}
