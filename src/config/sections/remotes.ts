export const remotesSection = {};
