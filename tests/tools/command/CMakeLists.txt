# The command, run as a user runs it.
tenon_add_pytest(command)
