#define GAMMA 1.4f

struct Cell {
  float density;
  float momentum[3];
  float energy;
  float centre[3];
  float volume;
  float pressure;
  float species[6];
};
