export const languagesSection = {};
