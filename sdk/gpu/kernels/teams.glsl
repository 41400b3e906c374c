// Where a thread stands among the teams that slots/teams.hpp has planned.

uint team_size() { return 1u << team_bits; }
uint member() { return (thread() >> member_shift) & (team_size() - 1); }
Index chunk() { return group() / block_count; }

// May be past the last line, and the thread must then still reach every barrier.
Index own_line() {
  uint teams = uint(GROUP_SIZE) >> team_bits;
  uint team = member_shift == 0 ? thread() >> team_bits : thread() & (teams - 1);
  return (group() - chunk() * block_count) * teams + team;
}

// The thread's first step along its line. Each later one is `team_size()` further.
Index first_step() { return (chunk() * rounds << team_bits) + member(); }
