tenon_add_pytest(tree)
