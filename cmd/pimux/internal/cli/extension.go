package cli

import (
	"context"
	"os"
	"os/exec"

	"pimux/sessions/api"
	"pimux/sessions/command"
	"pimux/sessions/pi"
)

func (c *cli) piInstall(context.Context, api.None) error {
	path, err := pi.ExtensionPath()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	// A package manager's link on the PATH outlasts the version that it points to.
	if link, lookErr := exec.LookPath("pimux"); lookErr == nil && sameFile(link, self) {
		self = link
	}
	if err == nil {
		err = pi.Install(path, self)
	}
	if err != nil {
		return err
	}
	return c.print(api.Written{Path: path, Note: "Wrote " + path + ". A Pi that is running picks it up on /reload."})
}

func sameFile(a, b string) bool {
	one, errOne := os.Stat(a)
	other, errOther := os.Stat(b)
	return errOne == nil && errOther == nil && os.SameFile(one, other)
}

func (c *cli) piUninstall(context.Context, api.None) error {
	path, err := pi.ExtensionPath()
	if err != nil {
		return err
	}
	removed, err := pi.Uninstall(path)
	if err != nil {
		return err
	}
	if !removed {
		return c.print(api.Written{Path: path, Note: "pimux is not among Pi's extensions."})
	}
	return c.print(api.Written{Path: path, Note: "Removed " + path + "."})
}

func (c *cli) piBridge(context.Context, api.None) (err error) {
	kit := api.GuestKit{Socket: c.project.Socket()}
	if err := api.MakeRuntimeDir(); err != nil {
		return err
	}
	if kit.Bridge, err = pi.WriteBridge(api.RuntimeDir()); err != nil {
		return err
	}
	if kit.Setup, err = command.GuestSetup(); err != nil {
		return err
	}
	c.json = true
	return c.print(kit)
}
