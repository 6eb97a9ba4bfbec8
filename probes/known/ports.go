package known

// PortsOf gives a sentence that names the third parties' ports of a package to the Mac, or "".
func PortsOf(name string) string {
	ports := All()[name].Ports
	if ports == "" {
		return ""
	}
	return "For a Mac, a third party offers " + ports + ". It is installed only if you add it."
}
